//! Box-drawing characters and blocks as paths. A font's own would leave gaps between the rows.

/// A cell's size in pixels. Both are odd, so that a line through its middle covers whole pixels.
pub const CELL_WIDTH: usize = 9;
pub const CELL_HEIGHT: usize = 19;

/// The characters that have an arm to the left, to the right, upwards and downwards.
const LIGHT_ARMS: [&str; 4] = ["─┐┘┤┬┴┼╴", "─┌└├┬┴┼╶", "│└┘├┤┴┼╵", "│┌┐├┤┬┼╷"];
const HEAVY_ARMS: [&str; 4] = ["━┓┛┫┳┻╋╸", "━┏┗┣┳┻╋╺", "┃┗┛┣┫┻╋╹", "┃┏┓┣┫┳╋╻"];

/// Whether a row of this character can be drawn as one wide shape.
pub fn stretches(symbol: &str) -> bool {
    ["─", "━", "█", "▀", "▄"].contains(&symbol)
}

/// A path to fill, for a character that starts at `left` and takes `width` pixels.
pub fn path(symbol: char, left: usize, width: usize) -> Option<String> {
    let (height, middle_x, middle_y) = (CELL_HEIGHT, CELL_WIDTH / 2, CELL_HEIGHT / 2);
    let area = |x: usize, y: usize, wide: usize, high: usize| format!("M{} {y}h{wide}v{high}h-{wide}z", left + x);
    let (arms, reach) = match symbol {
        '╭' | '╮' | '╰' | '╯' => return Some(rounded_corner(symbol, left)),
        '▀' => return Some(area(0, 0, width, middle_y)),
        '▐' => return Some(area(middle_x, 0, width - middle_x, height)),
        '▁'..='█' => {
            let high = height * (symbol as usize - '▀' as usize) / 8;
            return Some(area(0, height - high, width, high));
        }
        '▉'..='▏' => return Some(area(0, 0, width * ('▐' as usize - symbol as usize) / 8, height)),
        _ if LIGHT_ARMS.iter().any(|all| all.contains(symbol)) => (LIGHT_ARMS, 0),
        _ if HEAVY_ARMS.iter().any(|all| all.contains(symbol)) => (HEAVY_ARMS, 1),
        _ => return None,
    };
    let [to_left, to_right, upwards, downwards] = arms.map(|all| all.contains(symbol));
    let (x, y, thickness) = (middle_x - reach, middle_y - reach, 2 * reach + 1);
    let mut path = String::new();
    if to_left || to_right {
        let (start, end) = (if to_left { 0 } else { x }, if to_right { width } else { x + thickness });
        path += &area(start, y, end - start, thickness);
    }
    if upwards || downwards {
        let (start, end) = (if upwards { 0 } else { y }, if downwards { height } else { y + thickness });
        path += &area(x, start, thickness, end - start);
    }
    Some(path)
}

/// The outline runs from the cell's side along the outer curve to its top or bottom, and back along the inner one.
fn rounded_corner(symbol: char, left: usize) -> String {
    let (side, across) = if "╭╰".contains(symbol) { (left + CELL_WIDTH, -1) } else { (left, 1) };
    let (y, down) = if "╭╮".contains(symbol) { (CELL_HEIGHT / 2, 1) } else { (CELL_HEIGHT / 2 + 1, -1) };
    let (outer, inner, straight) = (5, 4, 5 * down);
    let there = format!("q{0} 0 {0} {1}v{straight}", outer * across, outer * down);
    let back = format!("v{}q0 {1} {2} {1}", -straight, -inner * down, -inner * across);
    format!("M{side} {y}{there}h{}{back}z", -across)
}
