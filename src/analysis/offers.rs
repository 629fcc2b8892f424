//! The rows of the `listings` table.

use std::sync::Arc;

use foldhash::HashMap;

use crate::calendar::Window;
use crate::events::{Entry, Offer};

pub struct OfferFacts<'a> {
    pub offer: &'a Offer,
    pub entry: &'a Entry,
    pub repeats: i64,
}

/// A row for each session and skill within a window.
pub fn each(offers: &[Offer], window: Window) -> Vec<OfferFacts<'_>> {
    offers.iter().filter(|offer| window.contains(offer.time)).flat_map(|offer| rows(offer, 1)).collect()
}

/// As [`each`], but the latest of the sessions that got the same listing stands for them all.
pub fn folded(offers: &[Offer], window: Window) -> Vec<OfferFacts<'_>> {
    let (mut positions, mut alike) = (HashMap::default(), Vec::<(&Offer, i64)>::new());
    for offer in offers.iter().filter(|offer| window.contains(offer.time)) {
        // Only sessions of one agent and project share their entries.
        let key = (Arc::as_ptr(&offer.entries), offer.session.is_answered);
        let position = *positions.entry(key).or_insert_with(|| {
            alike.push((offer, 0));
            alike.len() - 1
        });
        let (latest, repeats) = &mut alike[position];
        *repeats += 1;
        if offer.time > latest.time {
            *latest = offer;
        }
    }
    alike.into_iter().flat_map(|(offer, repeats)| rows(offer, repeats)).collect()
}

fn rows(offer: &Offer, repeats: i64) -> impl Iterator<Item = OfferFacts<'_>> {
    offer.entries.iter().map(move |entry| OfferFacts { offer, entry, repeats })
}
