//! Which tools a group of handlers is for.

/// Missing, empty or `*` for all tools; else a list of names; else, with any other character, an unanchored regular
/// expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Matcher(pub Option<String>);

impl Matcher {
    pub fn text(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    /// `None` for an expression that is invalid or uses JavaScript's look-around.
    fn matches(&self, tool: &str) -> Option<bool> {
        let text = self.text();
        if matches!(text, "" | "*") {
            Some(true)
        } else if text.chars().all(|c| c.is_ascii_alphanumeric() || "_- ,|".contains(c)) {
            Some(text.split(['|', ',']).any(|name| name.trim() == tool))
        } else {
            Some(regex_lite::Regex::new(text).ok()?.is_match(tool))
        }
    }

    /// Also true if the matcher is not understood.
    pub fn may_match(&self, tool: &str) -> bool {
        self.matches(tool) != Some(false)
    }

    pub fn is_understood(&self) -> bool {
        self.matches("").is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_exact_and_an_expression_is_unanchored() {
        let rows = [
            ("*", Some("Edit MultiEdit Bash")),
            ("Edit, Bash", Some("Edit Bash")),
            ("(Edit)", Some("Edit MultiEdit")),
            ("^(Edit|Write|Bash)$", Some("Edit Bash")),
            ("^(?:Multi|)Edit$", Some("Edit MultiEdit")),
            ("^Edit$|^Ba", Some("Edit Bash")),
            ("Multi.*|mcp__.+", Some("MultiEdit")),
            (".*", Some("Edit MultiEdit Bash")),
            ("^.+$", Some("Edit MultiEdit Bash")),
            ("(Edit", None),
            ("^(?!Read)", None),
        ];
        for (text, wanted) in rows {
            let matcher = Matcher(Some(text.into()));
            let tools = ["Edit", "MultiEdit", "Bash"].into_iter().filter(|tool| matcher.matches(tool) == Some(true));
            let found = matcher.is_understood().then(|| tools.collect::<Vec<_>>().join(" "));
            assert_eq!(found.as_deref(), wanted, "{text}");
        }
    }
}
