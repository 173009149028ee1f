//! Knowing a file by its lines, where a change has altered its hash.

use foldhash::{HashMap, HashSet};

/// Some files that a text may have been made from.
pub struct Sources<'a> {
    /// For each line, the positions of the files that have it.
    files_by_line: HashMap<&'a [u8], Vec<usize>>,
    /// For each file, the length of its distinct lines.
    lengths: Vec<usize>,
}

fn distinct_lines(text: &[u8]) -> HashSet<&[u8]> {
    text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect()
}

impl<'a> Sources<'a> {
    pub fn of(files: impl Iterator<Item = &'a Vec<u8>>) -> Self {
        let mut sources = Self { files_by_line: HashMap::default(), lengths: Vec::new() };
        for (position, lines) in files.map(|file| distinct_lines(file)).enumerate() {
            sources.lengths.push(lines.iter().map(|line| line.len()).sum());
            for line in lines {
                sources.files_by_line.entry(line).or_default().push(position);
            }
        }
        sources
    }

    pub fn is_empty(&self) -> bool {
        self.files_by_line.is_empty()
    }

    /// Whether the text has more than half of one of the files.
    pub fn gave(&self, text: &[u8]) -> bool {
        let mut shared: HashMap<usize, usize> = HashMap::default();
        for line in distinct_lines(text) {
            for position in self.files_by_line.get(line).into_iter().flatten() {
                *shared.entry(*position).or_default() += line.len();
            }
        }
        shared.into_iter().any(|(position, length)| 2 * length > self.lengths[position])
    }
}
