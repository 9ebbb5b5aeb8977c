//! Schemes: sums of products of linear forms.

use itertools::izip;
use serde::{Deserialize, Serialize};

use crate::{Form, Problem, Rational, Ring, Scalar};

/// One multiplication `(u . a) * (v . b)` and its weights `w` in the outputs, as `[u, v, w]`.
pub type Product<C = Rational> = [Form<C>; 3];

/// A list of products. It claims nothing until [`prove`](crate::prove) has checked it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheme<C = Rational> {
    /// The products, one per multiplication.
    pub products: Vec<Product<C>>,
}

impl<C> FromIterator<Product<C>> for Scheme<C> {
    fn from_iter<I: IntoIterator<Item = Product<C>>>(products: I) -> Self {
        Self { products: products.into_iter().collect() }
    }
}

impl<C: Scalar> Scheme<C> {
    /// The number of multiplications.
    pub fn rank(&self) -> usize {
        self.products.len()
    }

    /// The rows of U, V or W, for `mode` 0, 1 or 2.
    pub fn factor(&self, mode: usize) -> impl Iterator<Item = &Form<C>> + Clone {
        self.products.iter().map(move |product| &product[mode])
    }

    /// Every nonzero coefficient.
    pub fn coefficients(&self) -> impl Iterator<Item = &C> {
        self.products.iter().flatten().flat_map(Form::terms).map(|(_, value)| value)
    }

    /// The additions that it takes to sum each factor and each of the `outputs` by itself.
    pub fn plain_additions(&self, outputs: usize) -> usize {
        let results = Form::transpose(self.factor(2), outputs);
        let sums = self.factor(0).chain(self.factor(1)).chain(&results);
        sums.map(|form| form.len().saturating_sub(1)).sum()
    }

    /// Whether every index lies inside operands and a result of these sizes.
    pub fn fits(&self, dims: [usize; 3]) -> bool {
        (0..3).all(|mode| {
            self.factor(mode).filter_map(|form| form.terms().last()).all(|last| last.0 < dims[mode])
        })
    }

    /// Converts every coefficient, or gives `None` if one has no image.
    pub fn try_map<D: Scalar>(&self, image: impl Fn(&C) -> Option<D>) -> Option<Scheme<D>> {
        let convert = |[u, v, w]: &Product<C>| {
            Some([u.try_map(&image)?, v.try_map(&image)?, w.try_map(&image)?])
        };
        self.products.iter().map(convert).collect()
    }

    /// Converts every coefficient.
    pub fn map<D: Scalar>(&self, image: impl Fn(&C) -> D) -> Scheme<D> {
        let convert = |product: &Product<C>| product.each_ref().map(|form| form.map(&image));
        self.products.iter().map(convert).collect()
    }
}

impl Scheme {
    /// The scheme with these dense rows of U, V and W.
    pub fn from_integers(u: &[&[i64]], v: &[&[i64]], w: &[&[i64]]) -> Self {
        let form = |row: &&[i64]| Form::from_dense(row.iter().map(|&value| value.into()));
        izip!(u, v, w).map(|(u, v, w)| [u, v, w].map(form)).collect()
    }

    /// One product for each pair `a[i] * b[j]` that the problem uses.
    pub fn schoolbook(problem: &Problem) -> Self {
        let product = |terms: &[crate::Term]| {
            let [i, j, _] = terms[0].index;
            let w = terms.iter().map(|term| (term.index[2], term.coefficient.clone())).collect();
            [Form::unit(i), Form::unit(j), w]
        };
        problem.terms_by_pair().map(product).collect()
    }

    /// The same sum as people write it: no zero products, U and V with coprime integers that start
    /// positive, and the shortest products first. `None` if a coefficient then lies outside `ring`.
    pub fn tidied(&self, ring: Ring) -> Option<Self> {
        let mut products = Vec::with_capacity(self.rank());
        for [u, v, w] in self.products.iter().filter(|forms| !forms.iter().any(Form::is_empty)) {
            let (u, u_scale) = normalised(u, ring)?;
            let (v, v_scale) = normalised(v, ring)?;
            let product = [u, v, w.scaled(&(u_scale * v_scale)).in_ring(ring)?];
            if !product.iter().any(Form::is_empty) {
                products.push(product);
            }
        }
        products.sort_by(|x, y| (x[0].len() + x[1].len(), x).cmp(&(y[0].len() + y[1].len(), y)));
        Some(Self { products })
    }

    /// Whether every coefficient is -1, 0 or 1.
    pub fn is_ternary(&self) -> bool {
        self.coefficients().all(|value| value.is_one() || *value == Rational::NEG_ONE)
    }

    /// The scheme with its coefficients rounded to floating point.
    pub fn to_floats(&self) -> Scheme<f64> {
        self.map(|value| value.to_f64().value())
    }
}

impl Scheme<f64> {
    /// Dumas, Pernet and Sedoglavic's growth factor, which bounds how rounding errors grow: the sum
    /// over the products of their three Euclidean norms multiplied.
    pub fn growth_factor(&self) -> f64 {
        let norm = |form: &Form<f64>| form.terms().iter().map(|(_, x)| x * x).sum::<f64>().sqrt();
        self.products.iter().map(|forms| forms.iter().map(norm).product::<f64>()).sum()
    }
}

/// Splits a form into coprime integers of `ring` and the scale taken out of them.
fn normalised(form: &Form, ring: Ring) -> Option<(Form, Rational)> {
    let primitive = |form: &Form| {
        let content = form.content();
        (if content.is_one() { form.clone() } else { form.map(|value| value / &content) }, content)
    };
    let (integers, content) = primitive(form);
    let (reduced, sign_or_divisor) = primitive(&integers.in_ring(ring)?);
    Some((reduced, content * sign_or_divisor))
}
