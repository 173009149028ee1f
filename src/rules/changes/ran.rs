//! What is known of a command that has ended.

pub struct Ran<'a> {
    pub text: &'a str,
    pub output: &'a str,
    pub failed: bool,
}
