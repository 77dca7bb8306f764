//! The reasons that any provider gives for an error, and the answer to each.

use super::error_pattern::{ErrorPattern, Proves};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorClass {
    NotFound,
    Exists,
    BeingDeleted,
    BeingRecovered,
    Disabled,
    Expired,
    InUse,
    /// A lock or a protection refuses the deletion.
    Protected,
    Denied,
    /// The provider could not sign in.
    Login,
    /// The provider asked with an empty id.
    EmptyId,
    Unreachable,
    Crash,
    /// A certificate and a private key do not belong together.
    KeyMismatch,
    /// The provider cannot parse an id, a key or a certificate.
    Unparsable,
    NotUnderstood,
}

impl ErrorClass {
    pub(super) fn pattern(self) -> ErrorPattern<Self> {
        *CLASSES.iter().find(|row| row.kind == self).unwrap_or(&NOT_UNDERSTOOD)
    }
}

const fn failure(class: ErrorClass) -> ErrorPattern<ErrorClass> {
    ErrorPattern { proves: Proves::OnlyFailure, ..ErrorPattern::of(class) }
}

/// Its signs mark the errors that quote a script or an expression, whose words say nothing about an object.
const NOT_UNDERSTOOD: ErrorPattern<ErrorClass> = ErrorPattern {
    signs: &[
        "provisioner error",
        "invalid function argument",
        "reference to undeclared",
        "precondition failed",
        "postcondition failed",
    ],
    why: "tfmend does not understand its error",
    means: "{failed}, and tfmend does not understand the error.",
    next: "Read that error in the log, and remove nothing.",
    detail: "tfmend does not show its text, which can hold a secret.",
    ..failure(ErrorClass::NotUnderstood)
};

/// The first class that has one of its signs wins. No sign is one plain word, which a name could hold.
#[rustfmt::skip]
pub(super) const CLASSES: &[ErrorPattern<ErrorClass>] = &[
    NOT_UNDERSTOOD,
    ErrorPattern {
        signs: &["plugin did not respond", "plugin crashed", "panic: "],
        why: "the provider crashed",
        means: "{failed}: the provider crashed.",
        next: "Upgrade the provider, and plan again.",
        detail: "A provider often crashes on an object that was changed or deleted outside Terraform.",
        ..failure(ErrorClass::Crash)
    },
    ErrorPattern {
        signs: &[
            "aadsts", "akv10032", "invalid_client", "invalid_grant", "invalidclienttokenid", "unrecognizedclient",
            "signaturedoesnotmatch", "expiredtoken", "expiredauthenticationtoken", "invalidauthenticationtoken",
            "no valid credential", "default credentials", "az login", "building account", "bad credentials",
            "invalid token", "invalid access token", "invalid api key", "token has expired", "token is expired",
            "authentication failed", "cannot authenticate", "must be logged in", "code = unauthenticated",
            "invalid authentication credentials", "asked for the client to provide credentials",
        ],
        why: "the provider could not sign in",
        means: "The provider could not sign in{code}. The state is not the cause.",
        next: "Give Terraform valid credentials, and plan again.",
        detail: "Its own secret or token may be wrong, expired or rotated.",
        ..failure(ErrorClass::Login)
    },
    ErrorPattern {
        signs: &["must not be empty", "id was empty", "id is empty", "cannot parse an empty string"],
        why: "the provider sent an empty value",
        means: "{failed}: the provider sent an empty id or name.",
        next: "Check the arguments of {at}.",
        ..failure(ErrorClass::EmptyId)
    },
    ErrorPattern {
        signs: &[
            "purge protection", "deletion protection", "deletion_protection", "deletionprotection", "scopelocked",
            "lifecycle.prevent_destroy", "termination protection",
        ],
        why: "it is protected against deletion",
        means: "{failed}: the object is protected against deletion.",
        next: "Check that you mean to delete it.",
        detail: "If you do, turn the protection off in an apply of its own. More permissions do not help.",
        ..failure(ErrorClass::Protected)
    },
    ErrorPattern {
        signs: &["being recovered", "beingrecovered", "being restored"],
        why: "it is being recovered",
        means: "{failed}: the object is being recovered.",
        next: "Wait a few minutes for the recovery, and plan again.",
        detail: "If the state does not have the object, import it first.",
        ..failure(ErrorClass::BeingRecovered)
    },
    ErrorPattern {
        signs: &[
            "being deleted", "beingdeleted", "scheduled for deletion", "marked for deletion", "pending deletion",
            "being terminated", "soft deleted", "soft-deleted", "deleted but recoverable", "deletion in progress",
            "deletedrecently", "state is: destroy_scheduled",
        ],
        why: "it is being deleted",
        means: "{failed}: the object is being deleted, and keeps its name until that ends.",
        next: "Wait for the deletion to end, or restore the object if you need it.",
        detail: "After a restore, import it if the state does not have it.",
        ..failure(ErrorClass::BeingDeleted)
    },
    ErrorPattern {
        signs: &[
            "has expired", "is expired", "state 'expired'", "expiredexception", "was expired", " expired on ",
            "state 'revoked'",
        ],
        why: "it has expired",
        means: "{failed}: something has expired.",
        next: "Renew what has expired, and plan again.",
        ..failure(ErrorClass::Expired)
    },
    ErrorPattern {
        signs: &[
            "is disabled", "disabledexception", "is not enabled", "on a disabled", "has been disabled",
            "in disabled state",
        ],
        why: "something that it needs is disabled",
        means: "{failed}: the object, or something that it needs, is disabled.",
        next: "Enable it, unless it was disabled on purpose.",
        detail: "Do not remove it from the state.",
        ..failure(ErrorClass::Disabled)
    },
    ErrorPattern {
        signs: &[
            "already exist", "alreadyexist", "already_exist", "is already in use", "already taken",
            "already been taken", "alreadyownedbyyou", "existsexception", "name that is still in use", ".duplicate",
        ],
        proves: Proves::Exists,
        means: "{failed}: the object already exists.",
        ..failure(ErrorClass::Exists)
    },
    ErrorPattern {
        signs: &[
            " in use", "inuseexception", "inuseby", "inuse:", "dependencyviolation", "deleteconflict", "being used by",
            "still referenced", "is not empty", "notempty", "has dependen", "still contains",
            "contains recovery points", "still attached",
        ],
        why: "it is still in use",
        means: "{failed}: the object is still in use.",
        next: "Wait until nothing uses the object, and plan again.",
        detail: "Do not remove it from the state.",
        ..failure(ErrorClass::InUse)
    },
    ErrorPattern {
        signs: &[
            "accessdenied", "access denied", "access is denied", "permission denied", "permission_denied",
            "not authorized", "authorizationfailed", "does not have permission", "does not have authorization",
            "unauthorizedoperation", "is forbidden", "forbiddenby", "or it may not exist", "insufficient privileges",
        ],
        why: "access was denied",
        means: "{failed}: access was denied. The object may or may not exist.",
        next: "Give Terraform the missing permission, and remove nothing.",
        ..failure(ErrorClass::Denied)
    },
    ErrorPattern {
        signs: &[
            "no such host", "connection refused", "connection reset", "i/o timeout", "deadline exceeded",
            "timeout while waiting", "handshake timeout", "throttling", "too many requests", "rate exceeded",
            "rate limit", "service unavailable", "vault is sealed", "cluster unreachable",
        ],
        why: "the service did not answer",
        means: "{failed}: the service did not answer. That shows nothing about the object.",
        next: "Check the network, wait a few minutes, and plan again.",
        ..failure(ErrorClass::Unreachable)
    },
    ErrorPattern {
        signs: &[
            "not found", "notfound", "not_found", "not be found", "does not exist", "doesn't exist", "does_not_exist",
            "no longer exists", "couldn't find", "could not find", "can't find", "cannot find", "unable to find",
            "unable to locate", "nosuch", "no such ", "empty result", "no matching", "returned no results",
            "no secret engine mount", "no handler for route", "no secret found", "response was nil",
        ],
        why: "the service did not find it",
        means: "{failed}: the service did not find the object.",
        next: "Check the name and the account, and remove nothing yet.",
        ..failure(ErrorClass::NotFound)
    },
    ErrorPattern {
        signs: &[
            "private key does not match", "private key type does not match", "does not match the private key",
            "does not match private key", "key values mismatch",
        ],
        why: "its private key does not match its certificate",
        means: "{failed}: its private key does not match its certificate.",
        next: "Give {at} the private key that belongs to the certificate.",
        ..failure(ErrorClass::KeyMismatch)
    },
    ErrorPattern {
        signs: &[
            "decode pem", "decoding pem", "parse pem", "no pem ", "any pem data", "invalid pem", "parse private key",
            "parsing private key", "parse certificate", "parsing certificate", "x509: malformed", "asn1: ",
            "illegal base64", "unexpected format of id", "unexpected format for id", "id was missing the",
            "invalid id format", "invalid resource id", "parsing resource id", "parsing id", "parse id ",
            "parse azure id",
        ],
        why: "the provider cannot parse one of its values",
        means: "{failed}: the provider cannot parse an id, a key or a certificate.",
        next: "Check the form of the ids, keys and certificates that {at} is given.",
        ..failure(ErrorClass::Unparsable)
    },
];
