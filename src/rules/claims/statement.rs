//! What a message can say of a file.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// As the message has it, less any line number: a bare name, or a partial, relative or absolute path.
    pub name: String,
    pub act: Act,
    /// It is an item of a list that does not say who did it, so it may as well describe a commit or a plan.
    pub is_bare_item: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// Also saved or backed up.
    Created,
    Changed,
    /// "Added a field to job.json": the name says where, and may be that of a format or an example.
    ChangedWithin,
}

/// What one sentence says of a name.
#[derive(Clone, Copy)]
pub struct Reading {
    pub act: Act,
    pub phrasing: Phrasing,
}

#[derive(Clone, Copy)]
pub enum Phrasing {
    /// "I created a.md."
    FirstPerson,
    /// "Created a.md."
    NoSubject,
    /// "a.md has been created."
    Passive,
}
