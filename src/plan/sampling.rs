//! How a channel is filtered and wrapped.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub magnify: Filter,
    pub minify: Filter,
    /// How levels are blended; None reads level 0 alone.
    pub mipmap: Option<Filter>,
    pub wrap: Wrap,
}

impl Sampling {
    pub const fn without_mipmaps(filter: Filter, wrap: Wrap) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            mipmap: None,
            wrap,
        }
    }

    /// Whether a lookup's result depends on how fast its coordinate changes across the picture.
    pub fn needs_derivatives(self) -> bool {
        self.mipmap.is_some() || self.magnify != self.minify
    }

    /// Whether it blends texels or levels.
    pub fn is_filtered(self) -> bool {
        [Some(self.magnify), Some(self.minify), self.mipmap].contains(&Some(Filter::Linear))
    }
}
