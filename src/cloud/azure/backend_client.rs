//! The client as which the `azurerm` backend signs in, for a program that makes the requests itself.

use super::credentials::{self, Login};
use crate::cloud::doubt::CheckResult;
use crate::cloud::http::{Client, Network};
use crate::cloud::session::{CheckSession, Tally};
use crate::cloud::{Environment, Secret};
use crate::problem::{Problem, Result};
use crate::stores::Store;
use crate::stores::azure::Cloud;

/// The environment, with the backend's settings laid over it.
pub struct AzureClient(Environment);

/// It has no `Debug`, as it holds a credential.
pub struct ClientProof {
    pub client: String,
    pub tenant: String,
    pub secret: Secret,
    /// It is a signed token, from a certificate or from OIDC, and not the client's secret.
    pub is_assertion: bool,
}

impl AzureClient {
    /// The backend's settings have the names of the provider's.
    pub fn of_backend<'a>(environment: &Environment, setting: impl Fn(&str) -> Option<&'a str>) -> Self {
        // Only the backend reads this spelling, and the provider may be in another cloud.
        let host = environment.get("ARM_METADATA_HOST").map(|host| ("ARM_METADATA_HOSTNAME", host));
        let environment = environment.with(host);
        let settings = Store::Azure.provider_settings().iter();
        Self(environment.with(settings.filter_map(|it| Some((it.variables.first()?, setting(it.argument)?)))))
    }

    /// The cloud's name in `az`.
    pub fn cloud(&self) -> Option<&'static str> {
        match credentials::cloud_of(&self.0)?.0 {
            Cloud::Public => Some("AzureCloud"),
            Cloud::UsGovernment => Some("AzureUSGovernment"),
            Cloud::China => Some("AzureChinaCloud"),
            Cloud::Bleu => Some("AzureBleuCloud"),
            Cloud::Germany | Cloud::CloudApi => None,
        }
    }

    /// The Resource Manager of a cloud that is given by its address, such as Azure Stack.
    pub fn metadata_host(&self) -> Option<&str> {
        self.0.get("ARM_METADATA_HOSTNAME")
    }

    /// Otherwise the backend uses the operator's own login.
    pub fn has_credentials(&self) -> bool {
        credentials::has_client(&self.0)
    }

    pub fn proof(&self) -> Result<ClientProof> {
        self.obtain()
            .map_err(|doubt| Problem::new(format!("the backend's sign-in failed: {}", doubt.why), doubt.next_step))
    }

    fn obtain(&self) -> CheckResult<ClientProof> {
        let (environment, network, tally) = (&self.0, Network::new(&self.0, 1), Tally::new(&|_| (), "", 0));
        let client = Client::new(&network, environment, 1);
        let session = CheckSession { client, environment, now: jiff::Timestamp::now(), tally: &tally };
        let (secret, is_assertion) = Login::new(&session)?.proof()?;
        let (client, tenant) = (credentials::client_id(environment)?, credentials::tenant(environment)?);
        Ok(ClientProof { client: client.to_string(), tenant: tenant.to_string(), secret, is_assertion })
    }
}
