//! The four forms of a [`Source`], as types to write an edit over.

use fearless_simd::{Simd, SimdInt, SimdIntElement, u8x64, u16x32, u32x16};

use crate::source::{Owned, Source};
use crate::unicode;

/// A code unit. In every form, a unit below 0x80 is that ASCII character.
pub trait Unit: SimdIntElement + bytemuck::Pod + Eq + From<u8> + Into<u32> {
    type Vector<S: Simd>: SimdInt<S, Element = Self>;
    const LANES: usize = 64 / size_of::<Self>();

    #[inline(always)]
    fn is(self, ascii: u8) -> bool {
        self == ascii.into()
    }
}

impl Unit for u8 {
    type Vector<S: Simd> = u8x64<S>;
}

impl Unit for u16 {
    type Vector<S: Simd> = u16x32<S>;
}

impl Unit for u32 {
    type Vector<S: Simd> = u32x16<S>;
}

pub trait Form {
    type Unit: Unit;

    fn source(units: &[Self::Unit]) -> Source<'_>;

    fn owned(units: Vec<Self::Unit>) -> Owned;

    /// The units of `source`, if it has this form.
    fn units(source: Source<'_>) -> Option<&[Self::Unit]>;

    /// The character that `text` starts with, and its length in units.
    #[inline(always)]
    fn first_char(text: &[Self::Unit]) -> Option<(u32, usize)> {
        match Self::source(text) {
            Source::Utf8(bytes) => unicode::first_char(bytes),
            _ => Some(((*text.first()?).into(), 1)),
        }
    }

    /// The character that `text` ends with, and its length in units.
    #[inline(always)]
    fn last_char(text: &[Self::Unit]) -> Option<(u32, usize)> {
        match Self::source(text) {
            Source::Utf8(bytes) => unicode::last_char(bytes),
            _ => Some(((*text.last()?).into(), 1)),
        }
    }

    /// How many units the leading characters that pass `test` take up.
    #[inline(always)]
    fn leading(text: &[Self::Unit], test: impl Fn(u32) -> bool) -> usize {
        let mut end = 0;
        while let Some((point, length)) = Self::first_char(&text[end..])
            && test(point)
        {
            end += length;
        }
        end
    }
}

macro_rules! forms {
    ($($form:ident: $unit:ty),*) => {$(
        pub struct $form;

        impl Form for $form {
            type Unit = $unit;

            #[inline(always)]
            fn source(units: &[$unit]) -> Source<'_> {
                Source::$form(units)
            }

            #[inline(always)]
            fn owned(units: Vec<$unit>) -> Owned {
                Owned::$form(units)
            }

            #[inline(always)]
            fn units(source: Source<'_>) -> Option<&[$unit]> {
                if let Source::$form(units) = source { Some(units) } else { None }
            }
        }
    )*};
}

forms!(Utf8: u8, Latin1: u8, Ucs2: u16, Ucs4: u32);

/// Evaluate `$body` with the [`Form`] of a [`Source`] and its units.
macro_rules! in_its_form {
    ($source:expr, |$form:ident, $units:ident| $body:expr) => {
        in_its_form!($source, $form, $units, $body, Utf8 Latin1 Ucs2 Ucs4)
    };
    ($source:expr, $form:ident, $units:ident, $body:expr, $($each:ident)*) => {
        match $source {
            $($crate::source::Source::$each($units) => {
                type $form = $crate::edits::form::$each;
                $body
            })*
        }
    };
}

pub(super) use in_its_form;

/// A parameter's text, in each form that can hold it.
pub struct Literal {
    pub(super) utf8: Vec<u8>,
    fixed_width: [Option<Owned>; 3],
}

impl Literal {
    pub fn new(utf8: Vec<u8>) -> Self {
        fn narrowed<U: TryFrom<u32>>(utf8: &[u8]) -> Option<Vec<U>> {
            unicode::chars(utf8).map(|point| point.try_into().ok()).collect()
        }
        let fixed_width = [
            narrowed(&utf8).map(Owned::Latin1),
            narrowed(&utf8).map(Owned::Ucs2),
            narrowed(&utf8).map(Owned::Ucs4),
        ];
        Self { utf8, fixed_width }
    }

    /// Its units, or `None` if it has a character that no text of this form has.
    #[inline]
    pub(super) fn units<F: Form>(&self) -> Option<&[F::Unit]> {
        let mut fixed_width = self.fixed_width.iter().flatten();
        F::units(Source::Utf8(&self.utf8))
            .or_else(|| fixed_width.find_map(|text| F::units(text.source())))
    }
}
