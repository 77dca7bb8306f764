//! The aws types that make or upload a certificate.

use crate::stores::expiring::{ExpiringType, Renewal};

const ACM: ExpiringType = ExpiringType {
    certificate: Some("/certificate_body"),
    end: Some("/not_after"),
    held_as: Some("/arn"),
    renewal: |attributes| {
        if attributes.text("type") == Some("IMPORTED") || attributes.text("certificate_body").is_some() {
            return Renewal::Upload;
        }
        Renewal::ByHand(match attributes.text("renewal_eligibility") {
            Some("INELIGIBLE") => "request a new certificate: ACM does not renew this one by itself",
            _ => "look at its renewal in ACM, which may have renewed it since Terraform's last refresh",
        })
    },
    ..ExpiringType::CERTIFICATE
};

const IAM: ExpiringType = ExpiringType { end: Some("/expiration"), renewal: |_| Renewal::Upload, ..ACM };
const PRIVATE_CA: ExpiringType = ExpiringType { certificate: Some("/certificate"), ..ExpiringType::CERTIFICATE };

pub(super) fn find(type_name: &str) -> Option<&'static ExpiringType> {
    match type_name {
        "aws_acm_certificate" => Some(&ACM),
        "aws_iam_server_certificate" => Some(&IAM),
        "aws_acmpca_certificate" => Some(&PRIVATE_CA),
        _ => None,
    }
}
