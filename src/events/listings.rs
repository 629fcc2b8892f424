//! Which skills each session was offered, and what each one's line cost it.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::names::{Evidence, Names};
use super::sessions::Session;
use crate::calendar::Timestamp;
use crate::observation::Listing;
use crate::observe::Transcript;
use crate::skills::{Identity, Inventory, SkillId};

pub struct Offer {
    pub session: Arc<Session>,
    pub time: Timestamp,
    pub skill: Arc<Identity>,
    pub chars: u32,
    /// False if the listing had only its name.
    pub is_described: bool,
}

/// One offer for each session and skill, however often the listing was repeated.
pub fn offers(transcripts: &[&Transcript], sessions: &[Arc<Session>], inventory: &Inventory) -> Vec<Offer> {
    let mut by_session: HashMap<&str, Vec<&Listing>> = HashMap::default();
    for listing in transcripts.iter().flat_map(|transcript| &transcript.sessions.listings) {
        by_session.entry(&listing.session).or_default().push(listing);
    }
    let (names, mut resolved, mut offers) = (Names::new(inventory), HashMap::default(), Vec::new());
    for session in sessions {
        let mut listings = by_session.remove(session.id.as_str()).unwrap_or_default();
        listings.sort_unstable_by_key(|listing| (listing.time, &listing.entries));
        let mut offered: BTreeMap<SkillId, Offer> = BTreeMap::new();
        for listing in listings {
            let undescribed: HashSet<&str> = listing.undescribed.iter().map(String::as_str).collect();
            for (name, chars) in listing.entries() {
                let known = resolved.entry((name, session.agent, session.project.as_deref()));
                let skill: &Arc<Identity> = known.or_insert_with(|| names.resolve(name, session, Evidence::NameOnly));
                if !offered.contains_key(&skill.id) {
                    offered.insert(
                        skill.id.clone(),
                        Offer {
                            session: session.clone(),
                            time: listing.time,
                            skill: skill.clone(),
                            chars,
                            is_described: !undescribed.contains(name),
                        },
                    );
                }
            }
        }
        offers.extend(offered.into_values());
    }
    offers
}
