use super::{Check, Finding, Rule, Severity, Whole};

pub const RULE: Rule = Rule {
    name: "listing-over-budget",
    explanation: "Together, the skills' descriptions exceed the 1% of the context window that the listing gets, so the client shortens or drops some. \
        Turn off unused skills or shorten descriptions. For paths it is a note, since they may never be installed together.",
    check: Check::Whole(check),
};

fn check(whole: &Whole) -> Vec<Finding> {
    let listing = &whole.listing;
    let severity = if whole.is_inventory { Severity::Warning } else { Severity::Note };
    let message = format!("the listing takes about {} tokens, and its budget is {}", listing.tokens, listing.budget);
    let finding = Finding::new(
        severity,
        message,
        "turn off skills that `skillstats cost --all` shows unused, or pass --context-window if yours is larger",
    );
    (listing.tokens > listing.budget).then_some(finding).into_iter().collect()
}
