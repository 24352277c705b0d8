//! The `#iSize` directive, which sets the size of a pass's render target.

use super::counts::{CountEvaluator, split_arguments};
use crate::diagnostic::Result;
use crate::formats::LoadContext;
use crate::plan::Formula;
use crate::project::Size;
use crate::syntax::Code;
use crate::syntax::lexer::Token;

/// The largest multiple of the canvas size that `#iSize` accepts.
const MAX_SCALE: f64 = 16.0;

/// Parses an `#iSize` line, which gives a scale of the canvas (`0.5`), a size in pixels (`256x256`), or two expressions
/// (`WIDTH, HEIGHT`). Expressions may use the global constants of `code`.
pub fn parse_size(loading: &mut LoadContext, code: &Code, line: &[Token]) -> Result<Size> {
    let arguments = &line[1..];
    if let Some(pixels) = parse_pixel_size(arguments) {
        return Ok(Size::Fixed(pixels));
    }
    let mut evaluator = CountEvaluator { loading, code };
    match split_arguments(arguments)[..] {
        [width, height] => return Ok(Size::Formulas([evaluator.count(width)?, evaluator.count(height)?])),
        [scale] => {
            if let Ok(Formula::Number(scale)) = evaluator.number(scale)
                && scale > 0.0
                && scale <= MAX_SCALE
            {
                return Ok(Size::Scaled(scale as f32));
            }
        }
        _ => {}
    }
    let usage = format!("write #iSize 0.5 to scale the canvas size, up to {MAX_SCALE}, or #iSize 256x256 for pixels");
    Err(loading.files.sources.error(line[0].span, usage))
}

/// Parses a size such as `256x256`, whose sides must be positive.
fn parse_pixel_size(tokens: &[Token]) -> Option<[u32; 2]> {
    let text: String = tokens.iter().map(|token| token.text.as_str()).collect();
    let (width, height) = text.split_once('x')?;
    let parse_side = |digits: &str| digits.parse().ok().filter(|&side: &u32| side > 0);
    Some([parse_side(width)?, parse_side(height)?])
}
