//! Advice that would go round: a repair after which tfmend would recommend the way back.

use foldhash::HashMap;

use super::{Choice, Diagnosis, Finding, Remedy, Repair};

impl Diagnosis {
    /// Stops recommending each repair that `afterwards` would reverse. `afterwards` is the diagnosis of the repaired
    /// state.
    pub fn withhold_circles(&mut self, afterwards: &Self) {
        let mut later: HashMap<&str, Vec<&Finding>> = HashMap::default();
        afterwards.findings.iter().for_each(|finding| later.entry(&finding.address).or_default().push(finding));
        for finding in &mut self.findings {
            let mut next_findings = later.get(&*finding.address).into_iter().flatten();
            let Some(next) = next_findings.find(|next| leads_back(finding, next)) else { continue };
            let (first, second) = (finding.recommended().repair.as_str(), next.recommended().repair.as_str());
            let text = format!(
                "look at {} in the store: the evidence speaks for a {first}, and after that for a {second}. If the \
                 {first} is right, choose it with --{first}",
                finding.cause_name
            );
            let remedy = Remedy::Blocked(text.clone());
            finding.choices.insert(0, Choice { repair: Repair::None, text, harmful: false, remedy });
        }
    }
}

fn leads_back(finding: &Finding, next: &Finding) -> bool {
    match (&finding.recommended().remedy, &next.recommended().remedy) {
        (Remedy::Forget, Remedy::PutBack(_) | Remedy::Import(_)) | (Remedy::PutBack(_), Remedy::Forget) => true,
        (Remedy::Repoint(_), Remedy::Repoint(_)) => {
            let mut targets = next.attributes.iter().filter_map(|attribute| attribute.current.as_ref());
            targets.any(|target| {
                finding.attributes.iter().any(|it| it.reference == *target && it.current.as_ref() != Some(target))
            })
        }
        _ => false,
    }
}
