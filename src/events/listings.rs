//! Which skills each session was offered, and what each one's line cost it.
//!
//! Thousands of sessions get the same listing, so they share one list of its entries.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::names::{Evidence, Names};
use super::sessions::Session;
use crate::calendar::Timestamp;
use crate::observation::Listing;
use crate::observe::Transcript;
use crate::skills::{Identity, Inventory};

#[derive(Clone)]
pub struct Entry {
    pub skill: Arc<Identity>,
    pub chars: u32,
    /// False if the listing had only its name.
    pub is_described: bool,
}

/// The skills of one listing that its session had not been offered before.
pub struct Offer {
    pub session: Arc<Session>,
    pub time: Timestamp,
    /// In order of skill id.
    pub entries: Arc<[Entry]>,
}

/// A session has each skill in one offer, however often the listing was repeated.
pub fn offers(transcripts: &[&Transcript], sessions: &[Arc<Session>], inventory: &Inventory) -> Vec<Offer> {
    let mut by_session: HashMap<&str, Vec<&Listing>> = HashMap::default();
    for listing in transcripts.iter().flat_map(|transcript| &transcript.sessions.listings) {
        by_session.entry(&listing.session).or_default().push(listing);
    }
    let (names, mut skills, mut lists) = (Names::new(inventory), HashMap::default(), HashMap::default());
    let mut offers: Vec<Offer> = Vec::new();
    for session in sessions {
        let mut listings = by_session.remove(session.id.as_str()).unwrap_or_default();
        listings.sort_unstable_by_key(|listing| (listing.time, &listing.entries));
        let (first_of_session, place) = (offers.len(), (session.agent, session.project.as_deref()));
        for listing in listings {
            let whole = lists.entry((&listing.entries, &listing.undescribed, place)).or_insert_with(|| {
                entries_of(listing, |name| {
                    let resolve = || names.resolve(name, session, Evidence::NameOnly);
                    skills.entry((name, place)).or_insert_with(resolve).clone()
                })
            });
            let entries = not_in(&offers[first_of_session..], whole);
            if !entries.is_empty() {
                offers.push(Offer { session: session.clone(), time: listing.time, entries });
            }
        }
    }
    offers
}

fn entries_of<'a>(listing: &'a Listing, mut skill_named: impl FnMut(&'a str) -> Arc<Identity>) -> Arc<[Entry]> {
    let undescribed: HashSet<&str> = listing.undescribed.iter().map(String::as_str).collect();
    let entry = |(name, chars)| Entry { skill: skill_named(name), chars, is_described: !undescribed.contains(name) };
    let mut entries: Vec<Entry> = listing.entries().map(entry).collect();
    entries.sort_by(|one, other| one.skill.id.cmp(&other.skill.id));
    entries.dedup_by(|one, other| one.skill.id == other.skill.id);
    entries.into()
}

fn not_in(earlier: &[Offer], entries: &Arc<[Entry]>) -> Arc<[Entry]> {
    if earlier.is_empty() {
        return entries.clone();
    }
    let offered: HashSet<_> = earlier.iter().flat_map(|offer| &*offer.entries).map(|entry| &entry.skill.id).collect();
    entries.iter().filter(|entry| !offered.contains(&entry.skill.id)).cloned().collect()
}
