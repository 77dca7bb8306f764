//! The errors of Terraform and OpenTofu themselves.

use super::error_pattern::{ErrorPattern, Proves};

/// The errors whose answer takes more than their row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TerraformError {
    Plain,
    ValueChanged,
    StateNotSaved,
    Vanished,
    NewId,
    LegacyProvider,
    UnknownProvider,
    ProviderNotConfigured,
    NewerProvider,
    Undecodable,
}

impl TerraformError {
    pub fn is_about_the_state(self) -> bool {
        self.names_provider() || matches!(self, Self::NewerProvider | Self::Undecodable)
    }

    pub(super) fn names_provider(self) -> bool {
        matches!(self, Self::LegacyProvider | Self::UnknownProvider | Self::ProviderNotConfigured)
    }
}

const PLAIN: ErrorPattern<TerraformError> = ErrorPattern::of(TerraformError::Plain);

pub(super) const PATTERNS: &[ErrorPattern<TerraformError>] = &[
    ErrorPattern {
        signs: &["invalid new value for"],
        also: Some(r#"was cty\.StringVal \(" .* "\), but now cty\.StringVal \(""#),
        proves: Proves::Change,
        means: "A value that {at} uses changed in the middle of the apply (\"inconsistent final plan\").",
        next: "Apply again: the state needs no change.",
        ..ErrorPattern::of(TerraformError::ValueChanged)
    },
    ErrorPattern {
        signs: &["inconsistent final plan", "inconsistent values for sensitive", "changed the planned action from"],
        also: Some("inconsistent final plan | expanding the plan for"),
        proves: Proves::OnlyFailure,
        why: "an input changed during the apply",
        means: "An input of {at} changed in the middle of the apply; the log does not say which secret or version.",
        next: "Apply again, which is usually enough.",
        detail: "--live shows whether a version is outdated.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["was present, but now absent"],
        proves: Proves::OnlyFailure,
        why: "not found just after it was written",
        means: "The provider wrote {at} and then could not read it back. That is no deletion: it usually exists.",
        next: "Wait a few minutes and apply again.",
        detail: "If that says \"already exists\", import it.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["import non-existent remote object"],
        proves: Proves::OnlyFailure,
        why: "the import found nothing",
        means: "The import of {at} found nothing. The object may still exist: Azure's list of vaults can be out of \
                date.",
        next: "Check the import id and the subscription, account or project.",
        detail: "Then try again in 20 minutes.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["Error acquiring the state lock"],
        means: "The run did not start, because the state was locked. That says nothing about any secret.",
        next: "Wait for the run that holds the lock.",
        detail: "Use `terraform force-unlock` only if that run is dead.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["Saved plan is stale"],
        means: "The run did not start, because the state changed after the plan was saved. That says nothing about \
                any secret.",
        next: "Make a new plan, and apply that.",
        ..PLAIN
    },
    ErrorPattern {
        signs: &["raw state data is printed above"],
        means: "The apply could save its state nowhere, so only the JSON in this log has what it did.",
        next: "Do not plan or apply yet. Save that JSON as errored.tfstate, and run `tfmend fix --push errored.tfstate \
               --write`.",
        detail: "`terraform state push errored.tfstate` also pushes it. The log now holds every secret of the state.",
        ..ErrorPattern::of(TerraformError::StateNotSaved)
    },
    ErrorPattern {
        signs: &["Failed to persist state to backend", "has been written to the file \"errored.tfstate\""],
        means: "The apply could not save its state, so only errored.tfstate has what it did.",
        next: "Do not apply yet. Run `tfmend fix --push errored.tfstate --write` or `terraform state push \
               errored.tfstate`.",
        detail: "The push needs a backend that accepts you again. Keep the file until then. Another apply would create \
                 its objects a second time.",
        ..ErrorPattern::of(TerraformError::StateNotSaved)
    },
    // A legacy address is also reported as a missing configuration, so this row stands before that one.
    ErrorPattern {
        signs: &["terraform.io/-/", "opentofu.org/-/", "refers to the unqualified provider"],
        also: Some("Error | is required | unqualified provider"),
        proves: Proves::OnlyFailure,
        why: "its provider's address is from before 0.13",
        means: "The state still has a provider address from before Terraform 0.13.",
        next: "Give the state the provider's full address, with `tfmend fix --replace-provider OLD=NEW --write`.",
        ..ErrorPattern::of(TerraformError::LegacyProvider)
    },
    ErrorPattern {
        signs: &["does not have a provider named", "to obtain schema: unknown provider", ": unavailable provider"],
        means: "Terraform cannot find a provider that the state or the configuration names.",
        next: "Check the provider's `source` in the configuration, and run `terraform init`.",
        ..ErrorPattern::of(TerraformError::UnknownProvider)
    },
    ErrorPattern {
        signs: &["Provider configuration not present", "its original provider configuration"],
        proves: Proves::OnlyFailure,
        why: "its provider configuration was removed",
        means: "The state has {at} under a provider configuration that was removed.",
        next: "Put that `provider` block back, and plan again.",
        ..ErrorPattern::of(TerraformError::ProviderNotConfigured)
    },
    ErrorPattern {
        signs: &["managed by newer provider version", "created by a newer provider version"],
        proves: Proves::OnlyFailure,
        why: "a newer provider release saved it",
        means: "A newer provider release saved {at}, and this run's older release cannot read that.",
        next: "Allow the newer release in `required_providers`, and run `terraform init -upgrade`.",
        detail: "Nothing is stale. Do not remove the instance, and do not lower its schema_version.",
        ..ErrorPattern::of(TerraformError::NewerProvider)
    },
    ErrorPattern {
        signs: &[
            "Failed to decode resource from state",
            "Invalid resource instance data in state",
            "Unable to Read Previously Saved State",
            "Unable to Upgrade Resource State",
        ],
        proves: Proves::OnlyFailure,
        why: "the provider cannot decode what the state holds",
        means: "What the state holds for {at} does not fit the schema of this provider release.",
        next: "Use the provider release that saved {at}, and run `terraform init -upgrade`.",
        ..ErrorPattern::of(TerraformError::Undecodable)
    },
];

/// This pattern has no signs, because a progress line reports it.
pub(super) const VANISHED: ErrorPattern<TerraformError> = ErrorPattern {
    proves: Proves::OnlyFailure,
    why: "the refresh did not find it",
    means: "The refresh did not find {at} (\"has been deleted\"). A wrong subscription, account or project \
            prints the same.",
    next: "Check that the object of {at} is really deleted before you apply.",
    detail: "The apply creates a new one. If someone replaced the object by hand, import that one instead. For a \
             vault, a secret or a key, --live does the check.",
    ..ErrorPattern::of(TerraformError::Vanished)
};

/// This pattern has no signs, because two progress lines together show it.
pub(super) const NEW_ID: ErrorPattern<TerraformError> = ErrorPattern {
    proves: Proves::Change,
    means: "The run gave {at} a new id. Whatever uses the id gets it one apply late.",
    next: "Apply again: the state needs no change.",
    ..ErrorPattern::of(TerraformError::NewId)
};

/// A printed plan shows these two.
pub(super) const REVERTED: ErrorPattern<TerraformError> = ErrorPattern {
    means: "A sensitive value of {at} was changed outside Terraform, and the plan writes the old value back.",
    next: "Add that argument to ignore_changes, or put the new value in the configuration.",
    ..PLAIN
};
pub(super) const KEY_SWAPPED: ErrorPattern<TerraformError> = ErrorPattern {
    proves: Proves::OnlyFailure,
    why: "the plan gives it another key",
    means: "The plan gives {at} another key in place of {it}. Data that the old key encrypted still needs the \
            old key.",
    next: "Check with --live that {it} is not being deleted.",
    detail: "If the same change is back after each apply, the service cannot change its key. Then import the old \
             key in place of the new one.",
    ..PLAIN
};
