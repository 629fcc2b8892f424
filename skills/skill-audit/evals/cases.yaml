cases:
  - {prompt: "Which of my skills do I never use?", activates: skill-audit}
  - {prompt: "Are there files in my pdf skill that I could safely delete?", activates: skill-audit}
  - {prompt: "How much context do my skills take up in each session?", activates: skill-audit}
  - {prompt: "My release-notes skill never seems to fire. Why?", activates: skill-audit}
  - {prompt: "Write a new skill that formats SQL.", not_activates: skill-audit}
  - {prompt: "Find the dead code in this repository.", not_activates: skill-audit}
  - {prompt: "Which skills should I list on my CV?", not_activates: skill-audit}
