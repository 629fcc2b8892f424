//! Follows links outward from what is known to be alive.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::paths;
use crate::skills::references::{Link, LinkKind};
use crate::skills::roles;

/// A skill's id and a file, folder or pattern in it.
pub type Node<'a> = (&'a str, &'a str);

/// For each node reached, the link that is written nearest to it on the shortest way there.
type Reached<'a> = HashMap<Node<'a>, &'a Link>;

pub struct Starts<'a> {
    pub instructions: Vec<Node<'a>>,
    pub used: Vec<Node<'a>>,
    /// Run, or given to something that ran.
    pub executed: Vec<Node<'a>>,
    pub manifests: Vec<Node<'a>>,
    pub readmes: Vec<Node<'a>>,
}

pub struct Routes<'a> {
    /// Something that runs depends on it.
    pub needed: Reached<'a>,
    /// A manifest depends on it, or a readme shows it.
    pub supporting: Reached<'a>,
    /// The agent could find its way to it.
    pub led: Reached<'a>,
    starts: HashSet<Node<'a>>,
}

fn target(link: &Link) -> Node<'_> {
    (&link.skill_id, &link.file)
}

fn is_picture(file: &str) -> bool {
    matches!(paths::extension(file), "png" | "jpg" | "jpeg" | "gif" | "svg" | "webp" | "mp4")
}

struct Outgoing<'a>(HashMap<Node<'a>, Vec<&'a Link>>);

impl<'a> Outgoing<'a> {
    fn from<'n>(&self, nodes: impl IntoIterator<Item = &'n Node<'a>>) -> Vec<&'a Link>
    where
        'a: 'n,
    {
        nodes.into_iter().filter_map(|node| self.0.get(node)).flatten().copied().collect()
    }

    fn follow(&self, first: Vec<&'a Link>, goes_on: impl Fn(&Link) -> bool) -> Reached<'a> {
        let mut reached = Reached::default();
        let mut queue: VecDeque<(&Link, &Link)> = first.into_iter().map(|link| (link, link)).collect();
        while let Some((link, written)) = queue.pop_front() {
            if reached.contains_key(&target(link)) {
                continue;
            }
            reached.insert(target(link), written);
            for next in self.0.get(&target(link)).into_iter().flatten() {
                if next.kind == LinkKind::Includes {
                    queue.push_back((next, written));
                } else if goes_on(next) {
                    queue.push_back((next, next));
                }
            }
        }
        reached
    }
}

impl<'a> Routes<'a> {
    pub fn new(links: &'a [Link], starts: &Starts<'a>) -> Self {
        let (mut outgoing, mut from_outside) = (Outgoing(HashMap::default()), Vec::new());
        for link in links {
            match &link.source_skill_id {
                Some(skill) => outgoing.0.entry((skill, &link.source)).or_default().push(link),
                None => from_outside.push(link),
            }
        }
        let of_kind = |mut links: Vec<&'a Link>, kind| {
            links.retain(|link| link.kind == kind);
            links
        };
        let is_dependency = |link: &Link| matches!(link.kind, LinkKind::Needs | LinkKind::Same);
        let entrances = [outgoing.from(&starts.instructions), from_outside].concat();
        // A command's own script is as likely to have run as a skill's, but leaves no event.
        let is_outside_code = |link: &&Link| {
            link.source_skill_id.is_none() && link.kind == LinkKind::Needs && roles::is_script(&link.source)
        };
        let needs = [
            of_kind(outgoing.from(&starts.executed), LinkKind::Needs),
            of_kind(entrances.clone(), LinkKind::Loads),
            of_kind(outgoing.from(&starts.used), LinkKind::Same),
            entrances.iter().copied().filter(is_outside_code).collect(),
        ];
        let needed = outgoing.follow(needs.concat(), is_dependency);

        let mut shown = outgoing.from(&starts.readmes);
        shown.retain(|link| is_picture(&link.file));
        let mut declared = outgoing.from(&starts.manifests);
        // Most manifests list a folder only to publish or check it, but an image is built from one.
        let is_image =
            |link: &Link| ["Dockerfile", "compose"].iter().any(|name| paths::name(&link.source).contains(name));
        declared.retain(|link| !link.source.ends_with("ignore") && (!link.file.ends_with('*') || is_image(link)));
        let supporting = outgoing.follow([declared, shown].concat(), is_dependency);

        let mut alive: Vec<Node> = needed.keys().copied().collect();
        alive.sort_unstable();
        let mut first = [entrances, outgoing.from(starts.used.iter().chain(&alive))].concat();
        // A file's own skill gives the most useful pointer.
        first.sort_by_key(|link| link.source_skill_id.as_ref() != Some(&link.skill_id));
        let led = outgoing.follow(first, |_| true);
        Self { needed, supporting, led, starts: starts.instructions.iter().chain(&starts.used).copied().collect() }
    }

    pub fn is_reached(&self, node: Node) -> bool {
        self.starts.contains(&node) || self.needed.contains_key(&node) || self.led.contains_key(&node)
    }
}
