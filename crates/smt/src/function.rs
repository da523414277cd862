//! The functions of `math.h` that IEEE 754 does not define exactly. Each is what the `libm` crate computes, which is
//! the same on every machine.

use crate::op::BinaryOp;

macro_rules! functions {
    ($($variant:ident $name:ident,)*) => {
        /// A function of one double.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function {
            $($variant,)*
        }

        impl Function {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in C.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($name),)*
                }
            }

            pub(crate) fn apply(self, x: f64) -> f64 {
                match self {
                    // The crate gives a number for some large negative arguments.
                    Self::Acosh if x < 1.0 => f64::NAN,
                    $(Self::$variant => libm::$name(x),)*
                }
            }
        }
    };
}

functions! {
    Acos acos, Asin asin, Atan atan, Cos cos, Sin sin, Tan tan,
    Acosh acosh, Asinh asinh, Atanh atanh, Cosh cosh, Sinh sinh, Tanh tanh,
    Exp exp, Exp2 exp2, Exp10 exp10, Expm1 expm1, Log log, Log10 log10, Log1p log1p, Log2 log2,
    Cbrt cbrt, Erf erf, Erfc erfc, Lgamma lgamma, Tgamma tgamma,
}

impl BinaryOp {
    /// The functions of two doubles, with their names in C.
    pub const FUNCTIONS: [(Self, &str); 5] = [
        (Self::Pow, "pow"),
        (Self::Atan2, "atan2"),
        (Self::Hypot, "hypot"),
        (Self::Fmod, "fmod"),
        (Self::Remainder, "remainder"),
    ];

    pub fn function_name(self) -> Option<&'static str> {
        Self::FUNCTIONS.iter().find(|function| function.0 == self).map(|function| function.1)
    }

    #[inline(never)]
    pub(crate) fn apply_function(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Pow => libm::pow(x, y),
            Self::Atan2 => libm::atan2(x, y),
            Self::Hypot => libm::hypot(x, y),
            Self::Fmod => libm::fmod(x, y),
            _ => libm::remainder(x, y),
        }
    }
}
