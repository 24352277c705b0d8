//! The list of Shadertoy's stock files.

use crate::media::file::MediaKind;

/// One of Shadertoy's stock files, which it serves as `/media/a/<stem>.<extension>`.
#[derive(Debug)]
pub struct StockFile {
    /// Shadertoy's title for the file, in kebab case. Videos and music are numbered instead.
    pub name: &'static str,
    /// The file's name without its extension, which is a hash of 64 hex digits.
    pub stem: &'static str,
    pub extension: &'static str,
    pub kind: MediaKind,
    /// Whether Shadertoy loads the file as a texture with one channel.
    pub is_gray: bool,
    /// The id of this input in Shadertoy's JSON export.
    pub shadertoy_id: &'static str,
}

impl StockFile {
    const fn new(
        kind: MediaKind,
        name: &'static str,
        shadertoy_id: &'static str,
        extension: &'static str,
        stem: &'static str,
    ) -> Self {
        Self {
            name,
            stem,
            extension,
            kind,
            is_gray: false,
            shadertoy_id,
        }
    }

    /// Marks this stock file as one that Shadertoy loads with a single channel.
    const fn gray(self) -> Self {
        Self { is_gray: true, ..self }
    }
}

#[rustfmt::skip]
pub static ALL: &[StockFile] = &[
    StockFile::new(MediaKind::Texture, "rgba-noise-medium", "Xsf3zn", "png",
        "f735bee5b64ef98879dc618b016ecf7939a5756040c2cde21ccb15e69a6e1cfb"),
    StockFile::new(MediaKind::Texture, "rgba-noise-small", "XdXGzn", "png",
        "3083c722c0c738cad0f468383167a0d246f91af2bfa373e9c5c094fb8c8413e0"),
    StockFile::new(MediaKind::Texture, "gray-noise-medium", "4dXGzn", "png",
        "0c7bf5fe9462d5bffbd11126e82908e39be3ce56220d900f633d58fb432e56f5").gray(),
    StockFile::new(MediaKind::Texture, "gray-noise-small", "4sf3Rn", "png",
        "0a40562379b63dfb89227e6d172f39fdce9022cba76623f1054a2c83d6c0ba5d").gray(),
    StockFile::new(MediaKind::Texture, "blue-noise", "XsBSR3", "png",
        "cb49c003b454385aa9975733aff4571c62182ccdda480aaba9a8d250014f00ec"),
    StockFile::new(MediaKind::Texture, "bayer", "Xdf3zn", "png",
        "85a6d68622b36995ccb98a89bbb119edf167c914660e4450d313de049320005c").gray(),
    StockFile::new(MediaKind::Texture, "font", "4dXGzr", "png",
        "08b42b43ae9d3c0605da11d0eac86618ea888e62cdd9518ee8b9097488b31560"),
    StockFile::new(MediaKind::Texture, "nyancat", "Xsf3Rn", "png",
        "cbcbb5a6cfb55c36f8f021fbb0e3f69ac96339a39fa85cd96f2017a2192821b5"),
    StockFile::new(MediaKind::Texture, "london", "4dfGRn", "jpg",
        "8de3a3924cb95bd0e95a443fff0326c869f9d4979cd1d5b6e94e2a01f5be53e9"),
    StockFile::new(MediaKind::Texture, "abstract-1", "XdX3Rn", "jpg",
        "52d2a8f514c4fd2d9866587f4d7b2a5bfa1a11a0e772077d7682deb8b3b517e5"),
    StockFile::new(MediaKind::Texture, "abstract-2", "4dX3Rn", "jpg",
        "bd6464771e47eed832c5eb2cd85cdc0bfc697786b903bfd30f890f9d4fc36657"),
    StockFile::new(MediaKind::Texture, "abstract-3", "XdXGzr", "jpg",
        "8979352a182bde7c3c651ba2b2f4e0615de819585cc37b7175bcefbca15a6683"),
    StockFile::new(MediaKind::Texture, "organic-1", "XsXGRn", "jpg",
        "cd4c518bc6ef165c39d4405b347b51ba40f8d7a065ab0e8d2e4f422cbc1e8a43"),
    StockFile::new(MediaKind::Texture, "organic-2", "XsX3Rn", "jpg",
        "92d7758c402f0927011ca8d0a7e40251439fba3a1dac26f5b8b62026323501aa"),
    StockFile::new(MediaKind::Texture, "organic-3", "Xsf3Rr", "jpg",
        "79520a3d3a0f4d3caa440802ef4362e99d54e12b1392973e4ea321840970a88a"),
    StockFile::new(MediaKind::Texture, "organic-4", "4df3Rr", "jpg",
        "3871e838723dd6b166e490664eead8ec60aedd6b8d95bc8e2fe3f882f0fd90f0"),
    StockFile::new(MediaKind::Texture, "lichen", "4sfGRn", "jpg",
        "fb918796edc3d2221218db0811e240e72e340350008338b0c07a52bd353666a6"),
    StockFile::new(MediaKind::Texture, "pebbles", "4sf3Rr", "png",
        "ad56fba948dfba9ae698198c109e71f118a54d209c0ea50d77ea546abad89c57").gray(),
    StockFile::new(MediaKind::Texture, "rock-tiles", "4dXGRn", "jpg",
        "10eb4fe0ac8a7dc348a2cc282ca5df1759ab8bf680117e4047728100969e7b43"),
    StockFile::new(MediaKind::Texture, "rusty-metal", "4sXGRn", "jpg",
        "95b90082f799f48677b4f206d856ad572f1d178c676269eac6347631d4447258"),
    StockFile::new(MediaKind::Texture, "stars", "XdfGRn", "jpg",
        "e6e5631ce1237ae4c05b3563eda686400a401df4548d0f9fad40ecac1659c46c"),
    StockFile::new(MediaKind::Texture, "wood", "XsfGRn", "jpg",
        "1f7dca9c22f324751f2a5a59c9b181dfe3b5564a04b724c657732d0bf09c99db"),
    StockFile::new(MediaKind::Cubemap, "forest", "XsX3zn", "png",
        "94284d43be78f00eb6b298e6d78656a1b34e2b91b34940d02f1ca8b22310e8a0"),
    StockFile::new(MediaKind::Cubemap, "forest-blurred", "4sX3zn", "png",
        "0681c014f6c88c356cf9c0394ffe015acc94ec1474924855f45d22c3e70b5785"),
    StockFile::new(MediaKind::Cubemap, "uffizi", "XsfGzn", "jpg",
        "585f9546c092f53ded45332b343144396c0b2d70d9965f585ebc172080d8aa58"),
    StockFile::new(MediaKind::Cubemap, "uffizi-blurred", "4sfGzn", "png",
        "793a105653fbdadabdc1325ca08675e1ce48ae5f12e37973829c87bea4be3232"),
    StockFile::new(MediaKind::Cubemap, "st-peters", "XdX3zn", "jpg",
        "488bd40303a2e2b9a71987e48c66ef41f5e937174bf316d3ed0e86410784b919"),
    StockFile::new(MediaKind::Cubemap, "st-peters-blurred", "4dX3zn", "png",
        "550a8cce1bf403869fde66dddf6028dd171f1852f4a704a465e1b80d23955663"),
    StockFile::new(MediaKind::Volume, "gray-noise-3d", "4sfGRr", "bin",
        "27012b4eadd0c3ce12498b867058e4f717ce79e10a99568cca461682d84a4b04").gray(),
    StockFile::new(MediaKind::Volume, "rgba-noise-3d", "XdX3Rr", "bin",
        "aea6b99da1d53055107966b59ac5444fc8bc7b3ce2d0bbb6a4a3cbae1d97f3aa"),
    StockFile::new(MediaKind::Video, "video-1", "Xdf3Rn", "webm",
        "e81e818ac76a8983d746784b423178ee9f6cdcdf7f8e8d719341a6fe2d2ab303"),
    StockFile::new(MediaKind::Video, "video-2", "XdfGRr", "webm",
        "35c87bcb8d7af24c54d41122dadb619dd920646a0bd0e477e7bdc6d12876df17"),
    StockFile::new(MediaKind::Video, "video-3", "4sX3Rn", "ogv",
        "c3a071ecf273428bc72fc72b2dd972671de8da420a2d4f917b75d20e1c24b34c"),
    StockFile::new(MediaKind::Video, "video-4", "4df3zn", "ogv",
        "3405e48f74815c7baa49133bdc835142948381fbe003ad2f12f5087715731153"),
    StockFile::new(MediaKind::Audio, "music-1", "4sXGzn", "mp3",
        "a6a1cf7a09adfed8c362492c88c30d74fb3d2f4f7ba180ba34b98556660fada1"),
    StockFile::new(MediaKind::Audio, "music-2", "4sXGRr", "mp3",
        "48e2d9ef22ca6673330b8c38a260c87694d2bbc94c19fec9dfa4a1222c364a99"),
    StockFile::new(MediaKind::Audio, "music-3", "4df3Rn", "mp3",
        "3c33c415862bb7964d256f4749408247da6596f2167dca2c86cc38f83c244aa6"),
    StockFile::new(MediaKind::Audio, "music-4", "XdfGzn", "mp3",
        "894a09f482fb9b2822c093630fc37f0ce6cfec02b652e4e341323e4b6e4a4543"),
    StockFile::new(MediaKind::Audio, "music-5", "XsXGzn", "mp3",
        "29de534ed5e4a6a224d2dfffab240f2e19a9d95f5e39de8898e850efdb2a99de"),
    StockFile::new(MediaKind::Audio, "music-6", "XsXGRr", "mp3",
        "d96b229eeb7a08d53adfcf1ff89e54c9ffeebed193d317d1a01cc8125c0f5cca"),
    StockFile::new(MediaKind::Audio, "music-7", "4dfGzn", "mp3",
        "ec8a6ea755d34600547a5353f21f0a453f9f55ff95514383b2d80b8d71283eda"),
];
