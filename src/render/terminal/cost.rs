//! The three levels of each skill's cost.

use super::{BOLD, Cell, DIM, Grid, PLAIN, Page, View, WARNING, estimate, tally};
use crate::analysis::cost::Cost;
use crate::analysis::listing::ListingCost;
use crate::phrase;

const ENOUGH: usize = 20;

pub fn listing_in_words(listing: &ListingCost) -> String {
    if listing.tokens == 0 {
        return "No listing was recorded, and no installed skill is in one.".into();
    }
    let owner = listing.machine.as_deref().or(listing.agent.map(|agent| agent.facts().title));
    let whose = owner.map_or("The listing".into(), |owner| format!("The longest listing, {owner}'s,"));
    let mut words = format!("{whose} takes ~{} tokens in a session", phrase::number(listing.tokens));
    words += &match listing.budget {
        Some(budget) => format!(
            ", {} of its budget of {}.",
            phrase::percent(listing.tokens as f64 / budget.max(1) as f64),
            phrase::number(budget)
        ),
        None if listing.is_over_budget() => ", which is over its budget with any model.".into(),
        None => ".".into(),
    };
    if listing.unused_skills > 0 {
        let unused = phrase::count(listing.unused_skills, "listed skill");
        words += &format!(
            " Of those, ~{} are for {unused} that went unused in this time",
            phrase::number(listing.unused_tokens)
        );
        words += &match listing.idle_skills {
            0 => ".".into(),
            idle => format!(", and ~{} for {}.", phrase::number(listing.idle_tokens), phrase::count(idle, "idle one")),
        };
    }
    if !listing.descriptions_dropped.is_empty() {
        let names = phrase::some_of(&listing.descriptions_dropped, 4);
        words += &format!(
            " The last listing had no room for the description of {names}, so the model could not tell when to use them."
        );
    }
    words
}

pub fn render(cost: &Cost, chars_per_token: f64, view: &View) -> Page {
    let is_partial = cost.rows.iter().any(|row| row.listing_total.is_none());
    let caveat = if is_partial { ", apart from unrecorded listings" } else { "" };
    let mut page = view.page(&format!("Skills took ~{} tokens of context{caveat}", phrase::rounded(cost.totals.total)));
    let grid = Grid::default()
        .text("skill")
        .number("listing each")
        .optional(3)
        .number("sessions")
        .optional(4)
        .number("listings");
    let grid = grid
        .number("body each")
        .optional(3)
        .number("uses")
        .optional(1)
        .number("bodies")
        .number("files")
        .number("total");
    let mut grid = grid.number("output a use").optional(2);
    let shown = view.shown(cost.rows.len(), ENOUGH);
    let total = |tokens: u64| if tokens == 0 { tally(0) } else { estimate(Some(tokens)) };
    let faint = |text: String| Cell::styled(DIM, text);
    // With the listing unknown and nothing else to count, the sum is unknown too.
    let overall = |tokens: u64, listing: Option<u64>| match (tokens, listing) {
        (0, None) => faint("?".into()),
        _ => Cell::styled(BOLD, phrase::rounded(tokens)),
    };
    for row in &cost.rows[..shown] {
        grid.row([
            Cell::styled(if row.unused { DIM } else { PLAIN }, view.labels.of(&row.skill_id, &row.skill)),
            faint(phrase::rounded(row.listing_tokens)),
            faint(format!("×{}", phrase::number(row.sessions_offered))),
            row.listing_total.map_or_else(|| faint("?".into()), total),
            faint(row.body_tokens.map(phrase::rounded).unwrap_or_default()),
            faint(format!("×{}", phrase::number(row.activations))),
            total(row.body_total),
            total(row.resource_total),
            overall(row.total, row.listing_total),
            estimate(row.median_output_tokens.map(|tokens| tokens.round() as u64)),
        ]);
    }
    if shown < cost.rows.len() {
        grid.row([faint(format!("… {} more (--all)", cost.rows.len() - shown))]);
    }
    let (sum, none) = (|tokens| Cell::styled(BOLD, phrase::rounded(tokens)), Cell::default);
    let totals = &cost.totals;
    grid.row([
        Cell::styled(BOLD, "all"),
        none(),
        none(),
        totals.listing.map_or_else(|| faint("?".into()), sum),
        none(),
        none(),
        sum(totals.bodies),
        sum(totals.resources),
        overall(totals.total, totals.listing),
    ]);
    page.whole_grid(&grid);
    page.blank();
    page.styled(if cost.listing.is_over_budget() { WARNING } else { PLAIN }, &listing_in_words(&cost.listing));
    if cost.listing.idle_skills > 0 {
        page.hint("`skillstats tidy` plans which idle skills to hide.");
    }
    if cost.rows[..shown].iter().any(|row| row.listing_total.is_none()) {
        page.hint("? No session in this time recorded its listing, so the totals leave that out.");
    }
    page.hint(&format!(
        "Tokens are estimates, at {chars_per_token} characters each, counted once as they enter the context. \
         Output is measured: the median after an activation, as in `skillstats profile`."
    ));
    page
}
