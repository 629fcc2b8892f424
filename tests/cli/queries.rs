use serde_json::json;
use skillstats::analysis::queries;

use crate::home::Home;

#[test]
fn every_shipped_query_gives_the_right_values() {
    let home = Home::new();
    let (kit, ship) = (home.skill("kit", "", &[("a.md", "a")]), home.skill("ship", "", &[]));
    let listing = ["kit", "ship"].map(|name| (name.to_owned(), "Job.".to_owned()));
    home.save(
        home.recorder("2025-12-10")
            .listing(&listing)
            .chosen("kit", &kit, 300)
            .read(&format!("{kit}/a.md"), "abc", None)
            .typed("ship", &ship, 300),
    );
    let mut other = home.recorder("2025-12-11");
    other.model = "small".into();
    home.save(other.listing(&listing).chosen("kit", &kit, 300).refused(
        "Skill",
        json!({"skill": "nope"}),
        "Unknown skill: nope",
    ));
    let wanted: [(&str, &str, &[&str]); 17] = [
        ("together", "skill other_skill sessions", &["kit ship 1"]),
        ("unknown-skills", "skill attempts", &["nope 1"]),
        ("load-rate-by-model", "file model load_rate", &["a.md claude-opus-5 1.0", "a.md small 0.0"]),
        ("by-project", "skill activations loads sessions", &["kit 2 1 2", "ship 1 0 1"]),
        ("only-typed", "skill by_user", &["ship 1"]),
        ("never-chosen", "skill sessions_offered", &["ship 2"]),
        ("usage", "skill activations failed sessions", &["kit 2 0 2", "ship 1 0 1", "nope 0 1 0"]),
        ("files", "file reads load_rate", &["SKILL.md 0 1.0", "a.md 1 0.5", "SKILL.md 0 1.0"]),
        ("cost", "skill total", &["kit 209", "ship 110"]),
        ("profile", "skill episodes with_errors", &["kit 2 1", "ship 1 0"]),
        ("error-groups", "class errors", &["exit 1"]),
        ("coverage", "agent sessions", &["claude 2"]),
        ("chances", "skill_id", &["personal/kit", "personal/kit", "personal/ship"]),
        ("offers", "skill_id chances", &["personal/kit 2", "personal/ship 2"]),
        ("daily", "day activations", &["2025-12-10 1", "2025-12-11 1", "2025-12-10 1"]),
        ("daily-loads", "file day loads", &["a.md 2025-12-10 1"]),
        ("ranges", "first_line last_line reads", &["1 1 1"]),
    ];
    assert_eq!(wanted.map(|(name, ..)| name)[..], queries::ALL.iter().map(|query| query.name()).collect::<Vec<_>>());
    for (name, columns, rows) in wanted {
        assert_eq!(home.rows(&format!("query {name}"), columns), rows, "{name}");
    }
    assert_eq!(home.rows("query 'select count(*) as n from events' --since 2025-12-11", "n"), ["2"]);
    home.assert_fails("query 'SELECT skil FROM events'", "no column `skil`. Did you mean `skill`");
    home.assert_fails("query 'SELECT 1 FROM event'", "no table `event`");
    home.assert_fails("query 'SELECT skill, min(time), max(time) FROM events GROUP BY skill'", "with AS");
    home.assert_fails("query 'DELETE FROM events'", "can only read");
    home.assert_fails("query 'SELEC x'", "SELEC");
}
