//! Which skills each session was offered, and what each one's line cost it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::Session;
use super::names::{Evidence, Names};
use crate::calendar::Instant;
use crate::skills::{Identity, Inventory};
use crate::transcripts::{Listing, Transcript};

pub struct Offer {
    pub session: Arc<Session>,
    pub time: Instant,
    pub skill: Arc<Identity>,
    pub chars: u32,
}

/// One offer for each session and skill, however often the listing was repeated.
pub fn offers(transcripts: &[&Transcript], sessions: &[Arc<Session>], inventory: &Inventory) -> Vec<Offer> {
    let mut by_session: HashMap<&str, Vec<&Listing>> = HashMap::default();
    for listing in transcripts.iter().flat_map(|transcript| &transcript.listings) {
        by_session.entry(&listing.session).or_default().push(listing);
    }
    let (names, mut resolved, mut offers) = (Names::new(inventory), HashMap::default(), Vec::new());
    for session in sessions {
        let mut listings = by_session.remove(session.id.as_str()).unwrap_or_default();
        listings.sort_unstable_by_key(|listing| (listing.time, &listing.entries));
        let mut offered: BTreeMap<String, Offer> = BTreeMap::new();
        for listing in listings {
            for (name, chars) in listing.entries() {
                let known = resolved.entry((name, session.agent, session.project.as_deref()));
                let skill: &Arc<Identity> = known.or_insert_with(|| names.resolve(name, session, Evidence::NameOnly));
                if !offered.contains_key(&skill.id) {
                    offered.insert(
                        skill.id.clone(),
                        Offer { session: session.clone(), time: listing.time, skill: skill.clone(), chars },
                    );
                }
            }
        }
        offers.extend(offered.into_values());
    }
    offers
}
