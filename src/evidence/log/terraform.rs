//! The errors of Terraform and OpenTofu themselves.

use super::error_pattern::{ErrorPattern, Proves};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TerraformError {
    ValueChanged,
    InputChanged,
    AbsentAfterWrite,
    ImportFoundNothing,
    StateLocked,
    StalePlan,
    StateNotSaved,
    Vanished,
    NewId,
    Reverted,
    KeySwapped,
}

pub(super) const PATTERNS: &[ErrorPattern<TerraformError>] = &[
    ErrorPattern {
        signs: &["invalid new value for"],
        also: Some(r#"was cty\.StringVal \(" .* "\), but now cty\.StringVal \(""#),
        proves: Proves::Change,
        ..ErrorPattern::of(TerraformError::ValueChanged)
    },
    ErrorPattern {
        signs: &["inconsistent final plan", "inconsistent values for sensitive", "changed the planned action from"],
        also: Some("inconsistent final plan | expanding the plan for"),
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(TerraformError::InputChanged)
    },
    ErrorPattern {
        signs: &["was present, but now absent"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(TerraformError::AbsentAfterWrite)
    },
    ErrorPattern {
        signs: &["import non-existent remote object"],
        proves: Proves::OnlyFailure,
        ..ErrorPattern::of(TerraformError::ImportFoundNothing)
    },
    ErrorPattern { signs: &["Error acquiring the state lock"], ..ErrorPattern::of(TerraformError::StateLocked) },
    ErrorPattern { signs: &["Saved plan is stale"], ..ErrorPattern::of(TerraformError::StalePlan) },
    ErrorPattern { signs: &["Failed to persist state to backend"], ..ErrorPattern::of(TerraformError::StateNotSaved) },
];

/// This pattern has no signs, because a progress line reports it.
pub(super) const VANISHED: ErrorPattern<TerraformError> =
    ErrorPattern { proves: Proves::OnlyFailure, ..ErrorPattern::of(TerraformError::Vanished) };

/// This pattern has no signs, because two progress lines together show it.
pub(super) const NEW_ID: ErrorPattern<TerraformError> =
    ErrorPattern { proves: Proves::Change, ..ErrorPattern::of(TerraformError::NewId) };

/// A printed plan shows these two.
pub(super) const REVERTED: ErrorPattern<TerraformError> = ErrorPattern::of(TerraformError::Reverted);
pub(super) const KEY_SWAPPED: ErrorPattern<TerraformError> =
    ErrorPattern { proves: Proves::OnlyFailure, ..ErrorPattern::of(TerraformError::KeySwapped) };
