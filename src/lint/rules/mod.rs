//! The registry of rules. Each file holds a rule's explanation, check and messages.

mod broad_allowed_tools;
mod broken_reference;
mod broken_symlink;
mod cut_description;
mod failing_script;
mod home_path;
mod invalid_name;
mod invalid_value;
mod invalid_yaml;
mod listing_over_budget;
mod live_example;
mod long_body;
mod long_compatibility;
mod long_description;
mod missing_description;
mod missing_file;
mod missing_frontmatter;
mod name_mismatch;
mod nested_reference;
mod no_break_space;
mod not_executable;
mod not_invocable;
mod not_loadable;
mod orphan_file;
mod possible_secret;
mod shadowed_skill;
mod too_large_file;
mod unknown_field;
mod wrong_case_reference;

pub(super) use possible_secret::without_secrets;

use super::subject::{Subject, Whole};
use super::{Finding, Severity};

/// A rule reports no more places than this in one file.
const MOST_IN_A_FILE: usize = 50;

pub struct Rule {
    pub name: &'static str,
    /// Both `lint --explain` and the manual's page of rules print this.
    pub explanation: &'static str,
    pub(super) check: Check,
}

pub(super) enum Check {
    Skill(fn(&Subject) -> Vec<Finding>),
    Whole(fn(&Whole) -> Vec<Finding>),
    Both(fn(&Subject) -> Vec<Finding>, fn(&Whole) -> Vec<Finding>),
}

pub const RULES: &[Rule] = &[
    missing_frontmatter::RULE,
    invalid_yaml::RULE,
    no_break_space::RULE,
    missing_description::RULE,
    cut_description::RULE,
    invalid_name::RULE,
    name_mismatch::RULE,
    long_description::RULE,
    long_compatibility::RULE,
    long_body::RULE,
    unknown_field::RULE,
    invalid_value::RULE,
    broken_reference::RULE,
    wrong_case_reference::RULE,
    nested_reference::RULE,
    orphan_file::RULE,
    broken_symlink::RULE,
    not_loadable::RULE,
    not_invocable::RULE,
    shadowed_skill::RULE,
    live_example::RULE,
    not_executable::RULE,
    home_path::RULE,
    possible_secret::RULE,
    broad_allowed_tools::RULE,
    listing_over_budget::RULE,
    missing_file::RULE,
    too_large_file::RULE,
    failing_script::RULE,
];

impl Rule {
    pub(super) fn named(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.iter_mut().for_each(|finding| finding.rule = self.name);
        findings
    }
}

fn line_at(text: &str, byte: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..byte]).count() + 1
}
