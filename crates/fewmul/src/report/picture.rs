//! U, V and W as grids of coloured cells.

use fewmul_core::Solution;
use maud::html;

use super::Figure;

const CELL: usize = 14;
/// Cells between two matrices, and above them for their names.
const GAP: usize = 2;
const MOST_COEFFICIENTS: usize = 50_000;

pub fn figure(solution: &Solution) -> Option<Figure> {
    let scheme = match solution {
        Solution::Exact(proven) => proven.scheme().to_floats(),
        Solution::Approximate(near) => near.scheme().clone(),
    };
    if scheme.coefficients().count() > MOST_COEFFICIENTS {
        return None;
    }
    let (dims, names) = (solution.problem().dims(), solution.problem().names());
    let largest =
        scheme.coefficients().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
    let (width, height) = (scheme.rank() + GAP, dims.iter().sum::<usize>() + 3 * GAP);
    let svg = html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width * CELL) height=(height * CELL) viewBox=(format!("0 0 {width} {height}")) {
            @for (mode, name) in ["U", "V", "W"].into_iter().enumerate() {
                @let top = dims[..mode].iter().sum::<usize>() + (mode + 1) * GAP;
                text x="0" y=(top as f64 - 0.4) font-size="1.1" font-family="sans-serif" { (name) }
                rect y=(top) width=(scheme.rank()) height=(dims[mode]) fill="#f0f2f6" {}
                @for (product, form) in scheme.factor(mode).enumerate() {
                    @for (entry, value) in form.terms() {
                        rect x=(product) y=(top + entry) width="0.92" height="0.92"
                            fill=(if *value < 0.0 { "#d55e00" } else { "#0072b2" })
                            opacity=(format!("{:.2}", (value.abs() / largest).sqrt())) {
                            title { (format!("product {}, {}: {value}", product + 1, names[mode][*entry])) }
                        }
                    }
                }
            }
        }
    };
    let caption = "The coefficients, one column per product and one row per entry: blue is positive, orange negative, and paler is smaller.";
    Some(Figure { name: "coefficients", caption, svg: svg.into_string() })
}
