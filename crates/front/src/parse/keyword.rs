//! The keywords, with their GNU and C23 spellings.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keyword {
    Type,
    Qualifier,
    /// A storage class, `inline` or `_Noreturn`.
    Storage,
    /// `struct`, `union` or `enum`.
    Tag,
    TypeOf,
    Attribute,
    Other,
}

pub(crate) fn is_keyword(word: &str) -> bool {
    keyword(word).is_some()
}

pub(crate) fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "_Bool"
        | "_Complex" | "__int128" | "__float128" | "__auto_type" => Keyword::Type,
        "const" | "volatile" | "restrict" | "_Atomic" => Keyword::Qualifier,
        "typedef" | "extern" | "static" | "auto" | "register" | "_Thread_local" | "constexpr" | "inline"
        | "_Noreturn" => Keyword::Storage,
        "struct" | "union" | "enum" => Keyword::Tag,
        "typeof" | "typeof_unqual" => Keyword::TypeOf,
        "__attribute__" | "_Alignas" | "__declspec" => Keyword::Attribute,
        "if" | "else" | "switch" | "case" | "default" | "while" | "do" | "for" | "goto" | "continue"
        | "break" | "return" | "sizeof" | "_Alignof" | "_Generic" | "_Static_assert" | "asm"
        | "__label__" | "__real__" | "__imag__" | "_BitInt" => Keyword::Other,
        _ => return None,
    })
}

/// The one spelling that the later passes know, or nothing for a word without meaning.
pub(super) fn standard_spelling(word: &str) -> Option<&str> {
    Some(match word {
        "__extension__" | "_Nullable" | "_Nonnull" | "_Null_unspecified" | "__cdecl" | "__stdcall" => {
            return None;
        }
        "__const" | "__const__" => "const",
        "__volatile" | "__volatile__" => "volatile",
        "__restrict" | "__restrict__" => "restrict",
        "__signed" | "__signed__" => "signed",
        "__inline" | "__inline__" => "inline",
        "__complex" | "__complex__" => "_Complex",
        "__thread" | "thread_local" => "_Thread_local",
        "__typeof" | "__typeof__" => "typeof",
        "__typeof_unqual__" => "typeof_unqual",
        "__real" => "__real__",
        "__imag" => "__imag__",
        "__attribute" => "__attribute__",
        "__alignof" | "__alignof__" | "alignof" => "_Alignof",
        "alignas" => "_Alignas",
        "static_assert" => "_Static_assert",
        "__asm" | "__asm__" => "asm",
        _ => word,
    })
}
