//! A self-contained HTML page, and the parts that it is built from. `page.css` has the classes.

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

use super::terminal::{Align, Table, Tone};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// The whole document. Its sections flow into two columns where there is room; it runs no script and loads nothing.
pub fn document(title: &str, subtitle: &str, body: Markup) -> String {
    styled_document(title, subtitle, "", body)
}

/// The same, with more rules of style.
pub fn styled_document(title: &str, subtitle: &str, style: &'static str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(style)) }
            }
            body {
                header { h1 { (title) } p.faint { (subtitle) } }
                main { (body) }
            }
        }
    };
    page.into_string()
}

/// Whether a file that starts so is one of these pages.
pub fn is_own(start: &str) -> bool {
    start.starts_with(DOCTYPE.0) && start.contains(POLICY)
}

/// A card in one column.
pub fn section(title: &str, body: impl Render) -> Markup {
    html! { section { h2 { (title) } (body) } }
}

/// A card across the page.
pub fn wide_section(title: &str, body: impl Render) -> Markup {
    html! { section.wide { h2 { (title) } (body) } }
}

/// A row of headline figures, each a value and its label.
pub fn tiles<'a>(figures: impl IntoIterator<Item = (Tone, String, &'a str)>) -> Markup {
    html! {
        div.tiles.wide {
            @for (tone, value, label) in figures {
                p { b class=(tone) { (value) } " " span.faint { (label) } }
            }
        }
    }
}

/// A sentence, with the parts between backticks as code.
pub fn prose(text: &str) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

impl Render for Table {
    fn render(&self) -> Markup {
        let class = |align: &Align| (*align == Align::Right).then_some("figure");
        html! {
            div.scroll { table {
                @if self.has_titles() {
                    thead { tr { @for (title, align) in &self.columns { th class=[class(align)] { (title) } } } }
                }
                tbody { @for row in &self.rows { tr {
                    @for (cell, (_, align)) in row.iter().zip(&self.columns) {
                        @if let Some(share) = cell.bar {
                            td.bar { @if share > 0.0 {
                                div class=(cell.tone) style=(format!("width:{:.2}%", share * 100.0)) {}
                            } }
                        } @else {
                            td class=[class(align)] { span class=(cell.tone) { (cell.text) } }
                        }
                    }
                } } }
            } }
        }
    }
}
