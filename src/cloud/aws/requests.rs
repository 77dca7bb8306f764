//! Every signed request that AWS can be sent, and how its errors read. Only those named `Get…` return a value.

use std::collections::HashSet;
use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use serde_json::{Value, json};

use super::credentials;
use super::profile::Profile;
use crate::cloud::doubt::{CheckResult, Unanswered};
use crate::cloud::http::{Fields, all_pages};
use crate::cloud::memo::Memo;
use crate::cloud::session::CheckSession;
use crate::cloud::{Reply, Request};
use crate::evidence::Status;
use crate::stores::aws::Target;

#[derive(Clone, Copy)]
pub enum Call<'a> {
    DescribeSecret(&'a str),
    ListSecretVersionIds(&'a str),
    DescribeParameters(&'a [String]),
    DescribeKey(&'a str),
    ListKeys,
    /// By the secret and the version.
    GetSecretValue(&'a str, &'a str),
    GetParameterHistory(&'a str),
    /// By `NAME` or `NAME:VERSION`.
    GetParameter(&'a str),
}

pub struct Api<'a> {
    session: &'a CheckSession<'a>,
    profile: Profile<'a>,
    credentials: Credentials,
    /// The caller's account, as each region's STS tells it.
    accounts: Memo<String, CheckResult<String>>,
    /// The names that no state holds, and that the configuration creates. They are in the caller's own account.
    pub only_declared: HashSet<Target>,
}

impl Call<'_> {
    /// The signing name, the prefix in `X-Amz-Target`, the action and the body.
    fn parts(self) -> (&'static str, &'static str, &'static str, Value) {
        const SECRETS: &str = "secretsmanager";
        match self {
            Self::DescribeSecret(id) => (SECRETS, SECRETS, "DescribeSecret", json!({"SecretId": id})),
            Self::ListSecretVersionIds(id) => {
                let body = json!({"SecretId": id, "IncludeDeprecated": true, "MaxResults": 100});
                (SECRETS, SECRETS, "ListSecretVersionIds", body)
            }
            Self::DescribeParameters(names) => {
                let filter = json!({"Key": "Name", "Option": "Equals", "Values": names});
                ("ssm", "AmazonSSM", "DescribeParameters", json!({"ParameterFilters": [filter], "MaxResults": 50}))
            }
            Self::DescribeKey(id) => ("kms", "TrentService", "DescribeKey", json!({"KeyId": id})),
            Self::ListKeys => ("kms", "TrentService", "ListKeys", json!({"Limit": 1000})),
            Self::GetSecretValue(id, version) => {
                (SECRETS, SECRETS, "GetSecretValue", json!({"SecretId": id, "VersionId": version}))
            }
            Self::GetParameterHistory(name) => (
                "ssm",
                "AmazonSSM",
                "GetParameterHistory",
                json!({"Name": name, "WithDecryption": true, "MaxResults": 50}),
            ),
            Self::GetParameter(name) => {
                ("ssm", "AmazonSSM", "GetParameter", json!({"Name": name, "WithDecryption": true}))
            }
        }
    }

    /// What a reply calls the token for the next page, and what the next request calls it.
    fn page_tokens(self) -> (&'static str, &'static str) {
        if matches!(self, Self::ListKeys) { ("NextMarker", "Marker") } else { ("NextToken", "NextToken") }
    }

    fn is_absent(self, code: &str) -> bool {
        matches!(
            (self, code),
            (Self::DescribeSecret(_) | Self::GetSecretValue(..), "ResourceNotFoundException")
                | (Self::GetParameter(_), "ParameterNotFound" | "ParameterVersionNotFound")
                | (Self::DescribeKey(_), "NotFoundException")
        )
    }
}

impl<'a> Api<'a> {
    pub fn new(session: &'a CheckSession<'a>, targets: &[&Target]) -> CheckResult<Self> {
        let profile = Profile::load(session.environment);
        let credentials = credentials::obtain(session, &profile, targets)?;
        Ok(Self { session, profile, credentials, accounts: Memo::default(), only_declared: HashSet::new() })
    }

    /// In the region of `target`. `None` where AWS itself says that there is no such thing.
    pub fn get(&self, target: &Target, call: Call) -> CheckResult<Option<Value>> {
        self.page(target, call, None)
    }

    pub fn list(&self, target: &Target, call: Call, rows: &str) -> CheckResult<Vec<Value>> {
        all_pages(|token| {
            let mut page = self.page(target, call, token)?.unwrap_or_default();
            Ok((
                page.take_rows(rows).ok_or_else(Unanswered::malformed)?,
                page[call.page_tokens().0].as_str().map(str::to_owned),
            ))
        })
    }

    /// Fails if the target names another account than the caller's, where a bare name means another object.
    pub fn require_own_account(&self, target: &Target) -> CheckResult<()> {
        let Some(account) = target.account() else { return Ok(()) };
        let caller = self.account(target)?;
        if caller == account {
            return Ok(());
        }
        let next_step = match self.session.environment.get("AWS_ACCESS_KEY_ID") {
            Some(_) => "unset AWS_ACCESS_KEY_ID, and set AWS_PROFILE",
            None => "set AWS_PROFILE",
        };
        let next_step = format!("these credentials are for {caller}: {next_step} to a profile for {account}");
        Err(Unanswered::new(format!("it is in another account, {account}"), next_step))
    }

    /// What "not found" means, which depends on whose account was searched.
    pub fn not_found(&self, target: &Target) -> CheckResult<Status> {
        self.require_own_account(target)?;
        let place = format!("account {}, {}", self.account(target)?, target.region());
        if target.account().is_some() || self.only_declared.contains(target) {
            return Ok(Status::gone(format!("AWS has nothing of this name in {place}")));
        }
        Err(Unanswered::new(
            "not found, and its account is not known",
            format!("it is not in {place}; if it belongs there, say so with --gone, or else set AWS_PROFILE"),
        ))
    }

    fn account(&self, target: &Target) -> CheckResult<String> {
        self.accounts.get(target.region().to_owned(), || {
            let fields = [("Action", "GetCallerIdentity"), ("Version", "2011-06-15")];
            let reply = self.send("sts", target, self.profile.endpoint("sts", target)?.post_form("/", &fields))?;
            let is_account =
                |id: &&str| reply.status == 200 && id.len() == 12 && id.bytes().all(|b| b.is_ascii_digit());
            let account = element(&reply.body, "Account").filter(is_account);
            account.map(str::to_owned).ok_or_else(|| refusal(&reply, "sts:GetCallerIdentity"))
        })
    }

    fn page(&self, target: &Target, call: Call, token: Option<&str>) -> CheckResult<Option<Value>> {
        let (service, prefix, action, mut body) = call.parts();
        if let Some(token) = token {
            body[call.page_tokens().1] = token.into();
        }
        let request = self.profile.endpoint(service, target)?.post("/", "application/x-amz-json-1.1", body.to_string());
        let reply = self.send(service, target, request.with("x-amz-target", &format!("{prefix}.{action}")))?;
        match reply.status {
            200 => Ok(Some(reply.json())),
            400 | 404 if code(&reply).is_some_and(|code| call.is_absent(&code)) => Ok(None),
            _ => {
                // AWS gives "access denied" for whatever is in another account.
                let is_denied = code(&reply).is_some_and(|code| code.starts_with("AccessDenied"));
                let is_foreign =
                    || target.account().zip(self.account(target).ok()).is_some_and(|(own, caller)| own != caller);
                if is_denied && is_foreign() {
                    self.require_own_account(target)?;
                }
                Err(refusal(&reply, &format!("{service}:{action}")))
            }
        }
    }

    fn send(&self, service: &str, target: &Target, request: Request) -> CheckResult<Reply> {
        send_signed(self.session, &self.credentials, service, target, request)
    }
}

pub fn send_signed(
    session: &CheckSession,
    credentials: &Credentials,
    service: &str,
    target: &Target,
    request: Request,
) -> CheckResult<Reply> {
    let signed = signed(credentials, service, target.region(), request);
    session.client.send(&signed.ok_or_else(|| Unanswered::new("the keys cannot sign", credentials::SETTLE))?)
}

fn signed(credentials: &Credentials, service: &str, region: &str, request: Request) -> Option<Request> {
    let identity = credentials.clone().into();
    let settings = SigningParams::builder().identity(&identity).region(region).name(service);
    let settings = settings.time(SystemTime::now()).settings(SigningSettings::default()).build().ok()?;
    let headers = request.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let body = SignableBody::Bytes(request.body.as_bytes());
    let signable = SignableRequest::new(request.method, &request.url, headers, body).ok()?;
    let (additions, _) = sign(signable, &settings.into()).ok()?.into_parts();
    Some(additions.headers().fold(request, |request, (name, value)| request.with(name, value)))
}

/// The text of an element in one of STS's replies, which are flat XML.
pub fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    Some(xml.split_once(&format!("<{name}>"))?.1.split_once('<')?.0.trim())
}

fn code(reply: &Reply) -> Option<String> {
    let body = reply.json();
    body["__type"].as_str().or(element(&reply.body, "Code"))?.rsplit('#').next().map(str::to_owned)
}

pub fn refusal(reply: &Reply, permission: &str) -> Unanswered {
    let Some(code) = code(reply) else { return reply.foreign() };
    let action = permission.rsplit(':').next().unwrap_or(permission);
    match code.trim_end_matches("Exception") {
        "AccessDenied" | "DecryptionFailure"
            if action.starts_with("GetSecret") || action.starts_with("GetParameter") =>
        {
            Unanswered::denial(
                format!("no permission to {action}"),
                format!("allow {permission}, and kms:Decrypt on its key"),
            )
        }
        "AccessDenied" => Unanswered::denial(format!("no permission to {action}"), format!("allow {permission}")),
        "ExpiredToken" => Unanswered::new("the credentials have expired", credentials::SETTLE),
        "UnrecognizedClient" | "InvalidClientTokenId" | "InvalidSignature" | "SignatureDoesNotMatch" => {
            Unanswered::new(
                "the credentials are not accepted",
                format!("check the clock, and that the region is enabled; or {}", credentials::SETTLE),
            )
        }
        _ => Unanswered::refused(reply.status, &code, format!("try {action} with the AWS CLI")),
    }
}
