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
    /// The filter between mip levels. With None, only level 0 is read.
    pub mipmap: Option<Filter>,
    pub wrap: Wrap,
}

impl Sampling {
    /// Returns sampling that uses `filter` for both magnification and minification, and reads only mip level 0.
    pub const fn without_mipmaps(filter: Filter, wrap: Wrap) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            mipmap: None,
            wrap,
        }
    }

    /// Returns whether a lookup's result depends on the screen-space derivatives of its coordinate, which select the
    /// mip level and choose between the two filters.
    pub fn needs_derivatives(self) -> bool {
        self.mipmap.is_some() || self.magnify != self.minify
    }

    /// Returns whether the sampler interpolates linearly between texels or between mip levels.
    pub fn is_filtered(self) -> bool {
        [Some(self.magnify), Some(self.minify), self.mipmap].contains(&Some(Filter::Linear))
    }
}
