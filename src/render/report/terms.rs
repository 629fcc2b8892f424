//! The words of the report, explained on its page.

pub const TERMS: &[(&str, &str)] = &[
    (
        "Activation, or use",
        "A skill's instructions entered a session. The model chose it, a person typed it, or a subagent had it preloaded.",
    ),
    ("Not loaded", "A skill was asked for, and was missing or refused. A script that fails is counted under its file."),
    (
        "Read, run, other load",
        "The agent opened a file, ran it, or searched it or gave it to a program. Each is a load.",
    ),
    ("Load rate", "The share of a skill's activations after which a file was loaded."),
    (
        "Request, error",
        "A call to the model, and a tool call that failed, between an activation and the end of that turn.",
    ),
    (
        "Listing",
        "The name and description of every skill, which the agent sends in each session whether or not any is used.",
    ),
    ("Budget", "The most that the agent lets the listing take. Past it, descriptions are dropped."),
    ("Body", "The instructions in SKILL.md, which enter the context at each activation."),
    ("Used", "A file that was loaded at some time, even if not in this period."),
    ("Indirect", "A file that a script, a hook or SKILL.md needs without the agent opening it."),
    (
        "Support, generated",
        "A licence, test or manifest; and a dependency, cache or saved result. Neither is ever dead.",
    ),
    ("Unproven", "A file that has not loaded, and has had too few sessions to be judged."),
    ("Ignored", "A dead file that something points to, and that no session opened despite enough chances."),
    ("Orphan", "A dead file that nothing is known to lead to."),
    ("Removable", "An orphan that also passed every test for safe removal."),
    ("Idle", "A skill that enough sessions were offered, that none ever used, and that nothing relies on."),
    ("Score", "100, less 30 for each lint rule with an error and 10 for each with a warning."),
];
