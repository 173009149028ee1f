//! The notebook cell that a change replaces.

use serde::Deserialize;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
pub struct Cell {
    id: Option<String>,
    cell_type: String,
    source: Source,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    Whole(String),
    Lines(Vec<String>),
}

impl Cell {
    /// The client calls a cell that has no id `cell-N`, counting from 0.
    pub fn find(notebook: &str, id: &str) -> Option<Self> {
        let Notebook { cells } = serde_json::from_str(notebook).ok()?;
        let named = cells.iter().position(|cell| cell.id.as_deref() == Some(id));
        cells.into_iter().nth(named.or_else(|| id.strip_prefix("cell-")?.parse().ok())?)
    }

    pub fn is_prose(&self) -> bool {
        self.cell_type != "code"
    }

    pub fn into_source(self) -> String {
        match self.source {
            Source::Whole(text) => text,
            Source::Lines(lines) => lines.concat(),
        }
    }
}
