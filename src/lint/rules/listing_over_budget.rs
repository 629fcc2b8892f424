use super::{Check, Finding, Rule, Severity, Whole};

pub const RULE: Rule = Rule {
    name: "listing-over-budget",
    explanation: "Together, the skills' descriptions exceed the share of the context window that the listing gets, so the client drops some, \
        and the model cannot tell when to use those skills. The window is that of the model in your last session, or else the largest there is. \
        Hide idle skills or shorten descriptions. For paths it is a note, since they may never be installed together.",
    check: Check::Whole(check),
};

fn check(whole: &Whole) -> Vec<Finding> {
    let listing = &whole.listing;
    let dropped = crate::phrase::some_of(&listing.descriptions_dropped, 4);
    let message = match listing.most_budget.filter(|_| listing.is_over_budget()) {
        Some(budget) => {
            let lost = if listing.descriptions_dropped.is_empty() {
                String::new()
            } else {
                format!("; {dropped} lost their descriptions")
            };
            format!(
                "the listing takes about {} tokens, and its budget is {}{budget}{lost}",
                listing.tokens,
                if listing.budget.is_some() { "" } else { "at most " }
            )
        }
        None if !listing.descriptions_dropped.is_empty() => {
            format!("the last recorded listing had no room for the description of {dropped}")
        }
        None => return Vec::new(),
    };
    let severity = if whole.is_inventory { Severity::Warning } else { Severity::Note };
    let finding = Finding::new(
        severity,
        message,
        "hide idle skills with `skillstats tidy`, shorten descriptions, or raise skillListingBudgetFraction",
    );
    // Every finding needs a place, and the longest description is where to start.
    let longest =
        whole.inventory.installed().max_by_key(|(_, installed)| installed.document().listed_description().len());
    let (path, line) =
        longest.map(|(_, installed)| (installed.manifest.clone(), installed.document().line_of("description"))).unzip();
    vec![Finding { path: path.unwrap_or_else(|| whole.inventory.locations().working.clone()), line, ..finding }]
}
