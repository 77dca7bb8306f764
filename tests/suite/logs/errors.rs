//! Each error that is recognised: what it proves, and what the answer says.

use super::shop::{error, expand, inconsistent_plan, read};

const DB: &str = "azurerm_key_vault_secret.db";
const FAILED_DB: &str = "failed azurerm_key_vault_secret.db";
const FAILED_CONTENTS: &str = r#"failed azurerm_key_vault_secret.db; failed module.app.azurerm_key_vault_secret.each["a, b.c"]; failed module.app.azurerm_key_vault_secret.counted[5]; failed module.app.azurerm_key_vault_secret.counted[6]; failed azurerm_key_vault_certificate.tls"#;
const SECRET: &str = "aws_secretsmanager_secret.db";
const VERSION: &str = "aws_secretsmanager_secret_version.db";
const FAILED_VERSION: &str = "failed aws_secretsmanager_secret_version.db";
const GOOGLE: &str = "google_secret_manager_secret_version.db";
const FAILED_GOOGLE: &str = "failed google_secret_manager_secret_version.db";
const FAILED_KV: &str = "failed vault_kv_secret_v2.db";

/// The address, the error, its conclusions, and words of its answer.
pub type Row = (&'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
pub const ERRORS: &[Row] = &[
    ("", "Provider produced inconsistent final plan\n\nWhen expanding the plan for azurerm_function_app.api to include new values learned so far during apply, provider \"azurerm\" produced an invalid new value for .app_settings[\"DB\"]: was cty.StringVal(\"@Microsoft.KeyVault(SecretUri=$DB/$OLD)\"), but now cty.StringVal(\"@Microsoft.KeyVault(SecretUri=$DB/$NEW)\").",
        "kv-shop/db: aaaa Superseded, bbbb Usable", "@Microsoft.KeyVault(SecretUri=$DB/)"),
    ("", "Provider produced inconsistent final plan\n\nWhen expanding the plan for azurerm_function_app.api to include new values learned so far during apply, provider \"azurerm\" produced an invalid new value for .app_settings: inconsistent values for sensitive attribute.",
        "failed azurerm_function_app.api", "does not say which secret"),
    ("", "Provider produced inconsistent final plan\n\nWhen expanding the plan for azurerm_function_app.api to include new values learned so far during apply, provider \"azurerm\" changed the planned action from Update to DeleteThenCreate.",
        "failed azurerm_function_app.api", "Apply again"),
    ("", "Provider produced inconsistent result after apply\n\nWhen applying changes to azurerm_key_vault_secret.db, provider \"azurerm\" produced an unexpected new value: Root object was present, but now absent.",
        FAILED_DB, "no deletion"),
    ("", "Cannot import non-existent remote object\n\nWhile attempting to import an existing object to \"azurerm_key_vault_secret.db\", the provider detected that no object exists with the given id.",
        FAILED_DB, "may still exist"),
    ("", "Error acquiring the state lock\n\nError message: state blob is already locked", "", "the state was locked"),
    ("", "Failed to persist state to backend\n\nThe state has been written to the file \"errored.tfstate\".", "", "terraform state push errored.tfstate"),
    ("", "Saved plan is stale\n\nThe given plan file can no longer be applied.", "", "Make a new plan"),

    (DB, "making Read request on Azure KeyVault Secret db: keyvault.BaseClient#GetSecret: Failure sending request: StatusCode=0 -- Original Error: Get \"$DB/?api-version=7.4\": dial tcp: lookup kv-shop.vault.azure.net on 127.0.0.53:53: no such host",
        FAILED_DB, "--gone kv-shop"),
    ("", "Get $DB/?api-version=2016-10-01: dial tcp: lookup kv-shop.vault.azure.net: no such host", FAILED_DB, "did not resolve"),
    ("", "dial tcp: lookup kv-shop.vault.azure.net: no such host", FAILED_CONTENTS, "private DNS"),
    (DB, "keyvault.BaseClient#GetSecret: Failure sending request: StatusCode=0 -- Original Error: context deadline exceeded",
        FAILED_DB, "private endpoint"),
    ("", "Unable to determine the Resource ID for the Key Vault at URL \"$KV/\"", FAILED_CONTENTS, "20 minutes"),
    (DB, "retrieving the Resource ID the Key Vault at URL \"$KV/\": listing: unexpected status 500", FAILED_DB, "says nothing about kv-shop"),
    ("data.azurerm_key_vault_secret.new", "KeyVault Secret \"new\" (KeyVault URI \"$KV/\") does not exist", "", "404 for kv-shop/new"),
    (DB, "unable to find KeyVault \"kv-shop\" (Resource Group \"rg\")", FAILED_DB, "did not find the vault in that resource group"),
    ("azurerm_key_vault.main", "retrieving Key Vault (Key Vault Name: \"kv-shop\"): Status=404 Code=\"ResourceGroupNotFound\" Message=\"Resource group 'rg' could not be found.\"",
        "failed azurerm_key_vault.main", "in another subscription or resource group"),
    (DB, "KeyVault ID does not exist", FAILED_DB, "Look for the vault kv-shop"),
    ("azurerm_key_vault_secret.new", "A resource with the ID \"$KV/secrets/New/$NEW\" already exists - to be managed via Terraform this resource needs to be imported into the State.",
        "kv-shop/new: bbbb Usable; import azurerm_key_vault_secret.new as $KV/secrets/New/$NEW", "The import id is $KV/secrets/New/$NEW."),
    (DB, "a resource with the ID \"$DB/$OLD\" already exists - to be managed via Terraform this resource needs to be imported", "", "nothing to import"),
    ("azurerm_key_vault.old", "\n\nAn existing soft-deleted Key Vault exists with the Name \"kv-shop\" in the location \"westeurope\", however\nautomatically recovering this KeyVault has been disabled.",
        "kv-shop: deleted; recover azurerm_key_vault.old as ?", "az keyvault recover --name kv-shop"),
    (DB, "Status=409 Code=\"Conflict\" Message=\"Secret db is currently in a deleted but recoverable state, and its name cannot be reused\" InnerError={\"code\":\"ObjectIsDeletedButRecoverable\"}",
        "kv-shop/db: deleted", "az keyvault secret recover --vault-name kv-shop --name db"),
    (DB, "Status=409 Code=\"Conflict\" Message=\"Secret db is currently being recovered.\" InnerError={\"code\":\"ObjectIsBeingRecovered\"}",
        FAILED_DB, "Wait a few minutes"),
    ("azurerm_key_vault.main", "creating Key Vault: Code=\"SoftDeletedVaultDoesNotExist\"", "failed azurerm_key_vault.main", "does not prove a purge"),
    (DB, "Status=403 Code=\"Forbidden\" Message=\"Client address is not authorized. Vault: kv-shop;location=westeurope\" InnerError={\"code\":\"ForbiddenByFirewall\"}",
        FAILED_DB, "the vault exists"),
    (DB, "Status=403 Code=\"Forbidden\" Message=\"The user does not have secrets get permission on key vault 'kv-shop;location=westeurope'.\" InnerError={\"code\":\"AccessDenied\"}",
        FAILED_DB, "Restore access"),
    (DB, "making Read request on Azure KeyVault Secret db: Status=403 Code=\"Forbidden\" Message=\"Operation get is not allowed on a disabled secret.\" InnerError={\"code\":\"SecretDisabled\"}",
        "kv-shop/db: disabled", "--name db --enabled true"),
    ("azurerm_app_service_certificate.web", "parsing \"$KV/secrets/tls\": expected a key vault versioned ID but no version information was found in: \"$KV/secrets/tls\"",
        "", "It is $KV/secrets/tls/$NEW. From azurerm 4.4.0 on"),
    (DB, "expected a versioned ID but no version in \"$DB\"", "", "It is $DB/$NEW."),
    ("azurerm_app_service_certificate.web", "Azure KeyVault Child Id should have 3 segments, got 2: 'secrets/tls'", "", "It is $KV/secrets/tls/$NEW."),
    (DB, "KeyVault Nested Item should contain 2 or 3 segments, got 10", "", "wrong form"),
    (DB, "expected 2 or 3 path segments, found 10 segment(s)", "", "wrong form"),
    (DB, "checking if key vault \"\" for Secret \"db\" in Vault at url \"$KV/\" exists: keyVaultId is empty", "", "It is $ARM."),

    (SECRET, "creating Secrets Manager Secret: InvalidRequestException: You can’t create this secret because a secret with this name is already scheduled for deletion.",
        "prod/db: deleted", "restore-secret --region us-east-1 --secret-id $ARN"),
    (VERSION, "$SDK InvalidRequestException: You can't perform this operation on the secret because it was marked for deletion.",
        "prod/db: deleted", "Restore prod/db"),
    (VERSION, "deleting Secrets Manager Secret Version ($ARN|$OLD): $SDK InvalidRequestException: You can't perform this operation on secret version $OLD because it was deleted.",
        "prod/db: aaaa Superseded", "Do not forget"),
    (VERSION, "InvalidRequestException: You can’t perform this operation on the secret because it was deleted.", FAILED_VERSION, "A deletion of prod/db began"),
    ("", "reading Secrets Manager Secret Version (prod/db|AWSCURRENT): couldn't find resource",
        "failed aws_secretsmanager_secret.db; failed aws_secretsmanager_secret_version.db", "without a value yet"),
    (VERSION, "Secrets Manager Secret \"$ARN\" Version \"AWSCURRENT\" not found", FAILED_VERSION, "no such version of prod/db"),
    ("aws_ssm_parameter.url", "updating SSM Parameter (/prod/url): $SDK InvalidKeyId: $KEY is pending deletion. (Service: AWSKMS; Error Code: KMSInvalidStateException)",
        "key/11111111-2222-3333-4444-555555555555: deleted", "cancel-key-deletion --region us-east-1 --key-id $KEY"),
    ("aws_ssm_parameter.url", "updating SSM Parameter (/prod/url): $SDK ParameterAlreadyExists: The parameter already exists.", "", "Do not import"),
    ("", "reading SSM Parameter (/prod/url): couldn't find resource", "failed aws_ssm_parameter.url", "account and region"),
    ("aws_ssm_parameter.url", "reading SSM Parameter (/prod/url): $SDK ParameterNotFound: ", "failed aws_ssm_parameter.url", "did not find /prod/url"),
    (VERSION, "$SDK api error AccessDeniedException: User: arn:aws:sts::***:assumed-role/ci is not authorized to perform: secretsmanager:GetSecretValue on resource: $ARN because no policy allows it",
        FAILED_VERSION, "denied access to prod/db"),
    ("aws_kms_key.main", "AccessDeniedException: not authorized to perform: kms:DescribeKey on resource: $KEY because no resource-based policy allows the action",
        "failed aws_kms_key.main", "The key policy of key/11111111"),
    ("aws_kms_key.main", "MalformedPolicyDocumentException: The new key policy will not allow you to update the key policy in the future.", "failed aws_kms_key.main", "kms:PutKeyPolicy"),
    (VERSION, "AccessDeniedException: not authorized on resource: $ARN with an explicit deny in a resource-based policy", FAILED_VERSION, "resource policy of prod/db"),
    (VERSION, "AccessDeniedException: not authorized on resource: $ARN with an explicit deny in a service control policy", FAILED_VERSION, "AWS organization"),
    (VERSION, "$SDK api error ExpiredTokenException: The security token included in the request is expired", FAILED_VERSION, "Sign in"),
    (VERSION, "$SDK api error ThrottlingException: Rate exceeded", FAILED_VERSION, "-parallelism"),

    (GOOGLE, "Error reading SecretVersion: googleapi: Error 400: Secret Version [$GSM/versions/3] is in DESTROYED state.", "shop/db: 3 Destroyed", "newer version"),
    (GOOGLE, "Error reading SecretVersion: googleapi: Error 400: Secret Version [$GSM/versions/3] is in DISABLED state.",
        "shop/db: 3 Disabled", "gcloud secrets versions enable 3 --secret db --project shop"),
    (GOOGLE, "googleapi: Error 404: Secret [$GSM] not found or has no versions.", FAILED_GOOGLE, "may be empty"),
    (GOOGLE, "googleapi: Error 403: Permission 'secretmanager.versions.access' denied for resource '$GSM/versions/3' (or it may not exist).",
        FAILED_GOOGLE, "shows no deletion"),
    ("google_secret_manager_secret.again", "Error creating Secret: googleapi: Error 409: Secret [$GSM] already exists.",
        "import google_secret_manager_secret.again as projects/shop/secrets/db", "The import id is projects/shop/secrets/db."),
    (GOOGLE, "googleapi: got HTTP response code 404 with body: <!DOCTYPE html>\n<html lang=en>", FAILED_GOOGLE, "a URL that Google does not have"),

    ("", "no secret found at \"kv/data/db\"", FAILED_KV, "nothing at kv/db"),
    ("", "Error making API request.\n\nURL: GET https://vault.example.org/v1/kv/data/db\nCode: 404. Errors:\n\n* no handler for route \"kv/data/db\". route entry not found.",
        FAILED_KV, "nothing mounted at kv."),
    ("", "Error making API request.\n\nURL: GET https://vault.example.org/v1/kv/data/db?version=2\nCode: 403. Errors:\n\n* permission denied",
        FAILED_KV, "request to Vault for kv/db failed"),
    ("", "failed to lookup token, err=Error making API request.\n\nURL: GET https://vault.example.org/v1/auth/token/lookup/$PASSWORD\nCode: 403. Errors:", "", "Sign in to Vault"),
    ("", "failed to create limited child token: permission denied", "", "child tokens"),
];

#[track_caller]
pub fn check(log: &str, conclusions: &str, words: &str) {
    let reading = read(log);
    assert_eq!(reading.summary().join("; "), expand(conclusions), "{log}\n{}", reading.answers());
    let [advice] = &reading.found.answers[..] else { panic!("{log}\n{}", reading.answers()) };
    assert!(advice.text.contains(&expand(words)) && !advice.text.contains('{'), "{log}\n{}", advice.text);
    assert!(advice.verdict.as_ref().is_some_and(|verdict| verdict.len() < 120), "{advice:?}");
}

#[test]
fn each_error_proves_what_it_proves() {
    for (address, text, conclusions, words) in ERRORS {
        check(&error(address, text), conclusions, words);
    }
}

#[test]
fn a_name_that_is_taken_is_missing_from_the_state() {
    let rows: &[Row] = &[
        (
            "aws_secretsmanager_secret.new",
            "creating Secrets Manager Secret (prod/new): $SDK ResourceExistsException: The operation failed because the secret prod/new already exists.",
            "import aws_secretsmanager_secret.new as ?",
            "describe-secret --secret-id prod/new",
        ),
        (
            "aws_ssm_parameter.new",
            "creating SSM Parameter (/prod/new): $SDK ParameterAlreadyExists: exists",
            "import aws_ssm_parameter.new as /prod/new",
            "The import id is /prod/new.",
        ),
        (
            "aws_secretsmanager_secret.new",
            "creating Secrets Manager Secret (prod/db): a secret with this name is already scheduled for deletion.",
            "recover aws_secretsmanager_secret.new as ?",
            "Restore prod/db",
        ),
        (
            "azurerm_key_vault_secret.new",
            "Message=\"Secret db is currently in a deleted but recoverable state\"",
            "recover azurerm_key_vault_secret.new as ?",
            "Recover db",
        ),
        (
            "azurerm_key_vault_access_policy.ci",
            "A resource with the ID \"$ARM/objectId/7\" already exists - to be managed via Terraform",
            "import azurerm_key_vault_access_policy.ci as $ARM/objectId/7",
            "$ARM/objectId/7",
        ),
    ];
    for (address, text, conclusions, words) in rows {
        check(&format!("aws_kms_key.main: Refreshing state... [id=1]\n{}", error(address, text)), conclusions, words);
    }
}

#[test]
fn a_debug_log_shows_what_a_refresh_dropped() {
    let rows = [
        (
            "Unable to determine the Resource ID for the Key Vault at URL \"$KV/\" - removing from state!",
            FAILED_CONTENTS,
            "--previous",
        ),
        (
            "Secret \"db\" was not found in Key Vault at URI \"$KV/\" - removing from state",
            FAILED_DB,
            "404 for kv-shop/db",
        ),
        ("secret (kv/data/db) not found, removing from state", FAILED_KV, "undeleted"),
        ("Mount \"kv\" not found, removing from state.", FAILED_KV, "did not find kv in Vault"),
    ];
    for (text, conclusions, words) in rows {
        check(&format!("2026-05-06T03:02:43.522Z [DEBUG] provider.any: [WARN] {text}\n"), conclusions, words);
    }
}

#[test]
fn drift_is_unverified_until_the_instance_is_made_again() {
    let drift = "  \x1b[1m# azurerm_key_vault_secret.db\x1b[0m has been \x1b[31mdeleted\x1b[0m\n";
    check(drift, FAILED_DB, "A wrong subscription");
    assert_eq!(read(&format!("{drift}{DB}: Creation complete after 1s [id=$DB/$NEW]\n")).summary(), [""; 0]);
}

#[test]
fn an_update_that_changes_the_id_made_a_version() {
    let update = |old: &str, new: &str| {
        format!("{DB}: Modifying... [id=$DB/{old}]\n{DB}: Modifications complete after 1s [id=$DB/{new}]\n")
    };
    check(&update("$OLD", "$NEW"), "kv-shop/db: aaaa Superseded, bbbb Usable", "Another apply is enough");
    let twice = update("$OLD", "$NEW") + &update("$NEW", &"c".repeat(32));
    assert_eq!(read(&twice).summary(), ["kv-shop/db: aaaa Superseded, bbbb Superseded, cccc Usable"]);
    read(&update("$NEW", "$NEW")).says(&["found no Terraform error"]);
}

#[test]
fn only_two_versions_of_one_object_are_outdated() {
    let summary = |old, new| read(&inconsistent_plan("azurerm_function_app.api", old, new)).summary().join("; ");
    assert_eq!(summary("$DB/$OLD", "$KV/secrets/abc/$NEW"), "");
    assert_eq!(summary("a $DB/$OLD b", "a $DB/$NEW b"), "kv-shop/db: aaaa Superseded, bbbb Usable");
    assert_eq!(summary("$OLD", "$NEW"), "kv-shop/db: aaaa Superseded, bbbb Usable");
    assert_eq!(summary("$ACME/1337", "$ACME/unknown"), "");
}

#[test]
fn what_is_made_again_was_not_removed_on_purpose() {
    let log = "a_b.gone: Destruction complete after 0s\naws_kms_key.main: Destruction complete after 0s\n\
               a_b.kept (deposed object 1f): Destruction complete after 0s\naws_kms_key.main: Creation complete after 1s [id=1]\n";
    assert_eq!(read(log).summary(), ["destroyed a_b.gone"]);
}
