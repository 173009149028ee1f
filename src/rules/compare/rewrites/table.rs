//! The fixes of ruff, ESLint and gofmt that are known token by token.

use crate::model::words::among;
use crate::rules::compare::reading::token::Token;

/// One kind of fix, as lists of tokens. Every other token of the statement has to stay, in its order.
pub struct Rewrite {
    /// One of these must go.
    pub sign: &'static str,
    /// What may go with it.
    pub goes: &'static str,
    /// One of these must come, and the others may.
    pub comes: &'static str,
    pub setting: Setting,
    pub reorders: bool,
}

/// Where a fix applies.
#[derive(Clone, Copy)]
pub enum Setting {
    Code,
    /// In a string too.
    Anywhere,
    /// In a statement that has one of these words before the place.
    After(&'static str),
    Before(&'static str),
    /// After a branch that leaves, which makes an `else` needless.
    AfterJump,
    Annotation,
    /// At the end of a function.
    BeforeDefinition,
}

const fn trade(sign: &'static str, goes: &'static str, comes: &'static str) -> Rewrite {
    Rewrite { sign, goes, comes, setting: Setting::Code, reorders: false }
}

impl Rewrite {
    const fn only(self, setting: Setting) -> Self {
        Self { setting, ..self }
    }

    const fn in_any_order(self) -> Self {
        Self { reorders: true, ..self }
    }

    pub fn takes(&self, token: &Token<'_>) -> bool {
        among(self.sign, token.text) || among(self.goes, token.text) || (token.is_word() && among(self.goes, NAME))
    }
}

/// Stands for any word.
const NAME: &str = "<name>";

pub const PYTHON: &[Rewrite] = &[
    trade("Optional", "typing t . [ ] \"", "| None").only(Setting::Anywhere),
    trade("Union", "typing t . [ ] , \"", "|").only(Setting::Anywhere).in_any_order(),
    trade("List Dict Set FrozenSet Tuple Type", "typing t .", "list dict set frozenset tuple type"),
    trade("List Dict Set FrozenSet Tuple Type", "", "list dict set frozenset tuple type").only(Setting::Annotation),
    trade("Deque DefaultDict", "typing t .", "deque defaultdict collections ."),
    trade("\"", "", "").only(Setting::Annotation),
    trade("Any", "", "object").only(Setting::After("__eq__ __ne__ __exit__ __aexit__")),
    trade("IOError EnvironmentError WindowsError error", "socket select os . ,", "OSError"),
    trade("IOError EnvironmentError", ",", "").only(Setting::After("except")),
    trade("timeout asyncio", "socket .", "TimeoutError"),
    trade("as", NAME, "").only(Setting::After("except")),
    trade("timezone", ". utc", "UTC"),
    trade("lru_cache", "maxsize = None", "cache"),
    trade("format", ". , = { <name>", "f{").in_any_order(),
    trade("str repr", "", "! s r").only(Setting::Anywhere),
    trade("r rt", "\" , mode =", "").only(Setting::After("open")),
    trade("utf UTF utf8", "\" - 8", "").only(Setting::After("encode")),
    trade("None", ",", "").only(Setting::After("get")),
    trade("0", ",", "").only(Setting::After("range")),
    trade("self", ", <name>", "").only(Setting::After("super")),
    trade("keys", ".", "").only(Setting::After("in")),
    trade("object", ",", "").only(Setting::After("class")),
    trade("getattr", ", \"", "."),
    trade("setattr", ", \"", ". ="),
    trade("return", "<statement>", "").only(Setting::BeforeDefinition),
    trade("I M S X A", "", "IGNORECASE MULTILINE DOTALL VERBOSE ASCII").only(Setting::After("re")),
    trade("pass", "<statement>", ""),
    trade("TYPE_CHECKING", "if : <statement> <indent> <dedent>", ""),
    trade("else", ": <statement> <indent> <dedent>", "").only(Setting::AfterJump),
    trade("elif", "", "if").only(Setting::AfterJump),
    trade("else", ": if <statement> <indent> <dedent>", "elif"),
    trade("with", ": async <statement> <indent>", ","),
    trade("if", ": <statement> <indent>", "and"),
];

pub const SCRIPT: &[Rewrite] = &[
    trade("var let", "", "let const"),
    trade("==", "", "==="),
    trade("!=", "", "!=="),
    trade("+", "\"", "` $ { }"),
    trade("function", "{ } return", "=>"),
    trade("else", "{ }", "").only(Setting::AfterJump),
    trade("[", "] \"", "."),
    trade("Array ReadonlyArray", "< >", "[ ] readonly"),
    // The two ends of such a type, when it spans lines.
    trade("Array", "<", ""),
    trade(">", "", "[ ]"),
    trade("boolean number string", ":", "").only(Setting::Before("=")),
    trade("type", "=", "interface"),
];

pub const GO: &[Rewrite] = &[trade("interface", "{ }", "any"), trade("_", ", =", "").only(Setting::After("for"))];

/// The words of the language itself, in which one way to say something differs from another.
pub const PYTHON_IDIOMS: &str = "if elif else for in is not and or with as return yield from pass lambda try except \
    any all min max sum len next iter list dict set tuple sorted reversed enumerate zip isinstance bool str open \
    format split join get items keys values append extend update write writelines startswith endswith removeprefix \
    removesuffix contextlib suppress builtins io Self";
