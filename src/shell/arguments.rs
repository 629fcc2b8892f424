//! Splits a program's arguments into options and operands.

#[derive(Default)]
pub struct Arguments<'a> {
    /// Each option with its value, which is empty for a plain flag.
    pub options: Vec<(&'a str, &'a str)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// `valued` lists, with spaces between, the options that take a value.
    pub fn parse(words: &'a [String], valued: &str) -> Self {
        let (mut all, mut rest) = (Self::default(), words);
        while !rest.is_empty() {
            let (leading, after) = Self::leading(rest, valued);
            let were_ended = rest[..rest.len() - after.len()].last().is_some_and(|word| word == "--");
            let (operands, after) = after.split_at(if were_ended { after.len() } else { after.len().min(1) });
            all.options.extend(leading.options);
            all.operands.extend(operands.iter().map(String::as_str));
            rest = after;
        }
        all
    }

    /// The options before the first operand, and the words from that operand on.
    pub fn leading(mut words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        let takes_value = |option: &str| valued.split(' ').any(|known| known == option);
        let mut options = Vec::new();
        while let Some((word, rest)) = words.split_first().filter(|(word, _)| word.len() > 1 && word.starts_with('-')) {
            words = rest;
            let attached = word.split_at_checked(2).filter(|(option, _)| takes_value(option));
            // In `-ne CODE`, the last flag takes the value. Programs disagree on the other letters.
            let is_cluster = attached.is_none() && word.bytes().skip(1).all(|byte| byte.is_ascii_alphanumeric());
            let mut lasts =
                ["-e", "-E", "-o", "-A", "-B", "-C", "-I"].into_iter().filter(|_| is_cluster && word.len() <= 6);
            let last = lasts.find(|last| word.ends_with(&last[1..]) && takes_value(last));
            if word == "--" {
                break;
            } else if let Some(option) = takes_value(word).then_some(word.as_str()).or(last) {
                options.extend((option != word).then_some((word.as_str(), "")));
                options.push((option, words.first().map_or("", String::as_str)));
                words = words.get(1..).unwrap_or_default();
            } else {
                options.push(attached.or_else(|| word.split_once('=')).unwrap_or((word, "")));
            }
        }
        (Self { options, operands: Vec::new() }, words)
    }

    /// The values of any of the options named, with spaces between.
    pub fn values(&self, names: &'a str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(move |(option, _)| names.split(' ').any(|name| name == *option))
            .map(|(_, value)| *value)
    }

    pub fn value(&self, names: &'a str) -> Option<&'a str> {
        self.values(names).next()
    }

    /// Whether a one-letter flag is given, alone or in a cluster such as `-euc`.
    pub fn has(&self, letter: char) -> bool {
        let clusters = self.options.iter().filter(|(option, _)| !option.starts_with("--"));
        clusters
            .flat_map(|(option, _)| option[1..].chars().take_while(char::is_ascii_alphabetic))
            .any(|flag| flag == letter)
    }
}
