//! Chooses the palette of a GIF frame, and finds the entries that stand for a colour.

pub type Color = [u8; 3];

/// How many rounds of k-means improve a palette after the median cut.
const REFINEMENT_ROUNDS: usize = 2;
/// The side of a cell of the colour cube. Each cell lists the entries that can be nearest to a colour inside it.
const CELL_SIDE: i32 = 16;
const CELLS_PER_AXIS: usize = 256 / CELL_SIDE as usize;

pub struct Palette {
    colors: Vec<Color>,
    /// The candidates of each cell, which are empty until the cell is first used.
    cells: Vec<Vec<u8>>,
}

impl Palette {
    /// Makes a palette of these colours, of which there must be from 1 to 256.
    pub fn new(colors: Vec<Color>) -> Self {
        Self {
            colors,
            cells: vec![Vec::new(); CELLS_PER_AXIS.pow(3)],
        }
    }

    /// Chooses at most `size` colours that represent `samples`. The `fixed` colours are among them, exactly.
    pub fn fit(samples: &mut [Color], fixed: &[Color], size: usize) -> Self {
        let mut palette = Self::new([fixed, &median_cut(samples, size - fixed.len())].concat());
        for _ in 0..REFINEMENT_ROUNDS {
            let mut clusters = vec![Cluster::default(); palette.colors.len()];
            for &sample in &*samples {
                clusters[usize::from(palette.nearest(sample))].add(sample);
            }
            let moved = clusters[fixed.len()..].iter().filter_map(Cluster::mean);
            palette = Self::new(fixed.iter().copied().chain(moved).collect());
        }
        palette
    }

    pub fn colors(&self) -> &[Color] {
        &self.colors
    }

    /// Returns the index of the entry that is nearest to `color`.
    fn nearest(&mut self, color: Color) -> u8 {
        let cell = color.map(|value| usize::from(value) / CELL_SIDE as usize);
        let candidates = &mut self.cells[(cell[0] * CELLS_PER_AXIS + cell[1]) * CELLS_PER_AXIS + cell[2]];
        if candidates.is_empty() {
            *candidates = candidates_in_cell(&self.colors, cell);
        }
        // With the index in the low byte, one comparison finds both the least distance and its entry.
        let ranked = candidates
            .iter()
            .map(|&index| squared_length(difference(color, self.colors[usize::from(index)])) << 8 | i32::from(index));
        ranked.min().unwrap_or_default() as u8
    }

    /// Returns the mean of the squared distances from `samples` to their nearest entries.
    pub fn mean_squared_error(&mut self, samples: &[Color]) -> f64 {
        let mut total = 0.0;
        for &sample in samples {
            let nearest = self.nearest(sample);
            total += f64::from(squared_length(difference(sample, self.colors[usize::from(nearest)])));
        }
        total / samples.len().max(1) as f64
    }

    /// Returns the two entries whose mixture comes close to `color`.
    pub fn mixture(&mut self, color: Color) -> Mixture {
        /// How far past the colour to look for the second entry, in multiples of its distance from the first.
        const REACH: i32 = 3;
        let first = self.nearest(color);
        let first_color = self.colors[usize::from(first)];
        let error = difference(color, first_color);
        let beyond = std::array::from_fn(|axis| (i32::from(color[axis]) + REACH * error[axis]).clamp(0, 255) as u8);
        let second = self.nearest(beyond);

        let direction = difference(self.colors[usize::from(second)], first_color);
        let along: i32 = (0..3).map(|axis| error[axis] * direction[axis]).sum();
        let share = (256 * along).checked_div(squared_length(direction)).unwrap_or(0);
        Mixture {
            entries: [first, second],
            second_share: share.clamp(0, 255) as u8,
        }
    }
}

/// Two palette entries that stand for a colour when they are dithered.
#[derive(Clone, Copy)]
pub struct Mixture {
    /// The nearest entry comes first.
    pub entries: [u8; 2],
    /// How many pixels in 256 take the second entry. It is 0 for a colour that is in the palette.
    pub second_share: u8,
}

impl Mixture {
    pub fn pure(entry: u8) -> Self {
        Self {
            entries: [entry; 2],
            second_share: 0,
        }
    }
}

fn difference(a: Color, b: Color) -> [i32; 3] {
    std::array::from_fn(|axis| i32::from(a[axis]) - i32::from(b[axis]))
}

fn squared_length([x, y, z]: [i32; 3]) -> i32 {
    x * x + y * y + z * z
}

/// Returns the entries that are not farther from every point of `cell` than some other entry is.
fn candidates_in_cell(colors: &[Color], cell: [usize; 3]) -> Vec<u8> {
    let low_corner = cell.map(|index| (index as i32 * CELL_SIDE) as u8);
    let least_distance = |color: Color| {
        let offsets = difference(color, low_corner);
        squared_length(offsets.map(|offset| offset - offset.clamp(0, CELL_SIDE - 1)))
    };
    let greatest_distance = |color: Color| {
        let offsets = difference(color, low_corner);
        squared_length(offsets.map(|offset| offset.max(CELL_SIDE - 1 - offset)))
    };
    let bound = colors.iter().map(|&color| greatest_distance(color)).min().unwrap_or(0);
    let entries = (0..=u8::MAX).zip(colors);
    let candidates = entries.filter(|&(_, &color)| least_distance(color) <= bound);
    candidates.map(|(index, _)| index).collect()
}

/// Running sums over a set of colours.
#[derive(Clone, Copy, Default)]
struct Cluster {
    count: u64,
    sum: [u64; 3],
    sum_of_squares: [u64; 3],
}

impl Cluster {
    fn add(&mut self, color: Color) {
        self.count += 1;
        for (axis, value) in color.into_iter().map(u64::from).enumerate() {
            self.sum[axis] += value;
            self.sum_of_squares[axis] += value * value;
        }
    }

    fn mean(&self) -> Option<Color> {
        (self.count > 0).then(|| self.sum.map(|sum| ((sum + self.count / 2) / self.count) as u8))
    }

    /// Returns the sum of squared differences from the mean along `axis`, rounded up. It is 0 only if all are equal.
    fn squared_error(&self, axis: usize) -> u64 {
        self.sum_of_squares[axis] - self.sum[axis].pow(2) / self.count.max(1)
    }
}

/// A part of the samples that becomes one palette entry, unless it is split.
struct ColorBox<'a> {
    samples: &'a mut [Color],
    cluster: Cluster,
    widest_axis: usize,
    /// The squared error along that axis.
    error: u64,
}

impl<'a> ColorBox<'a> {
    fn new(samples: &'a mut [Color]) -> Self {
        let mut cluster = Cluster::default();
        for &sample in &*samples {
            cluster.add(sample);
        }
        let widest_axis = (0..3).max_by_key(|&axis| cluster.squared_error(axis)).unwrap_or(0);
        Self {
            samples,
            cluster,
            widest_axis,
            error: cluster.squared_error(widest_axis),
        }
    }

    /// Splits the box at the mean of its widest axis. Neither half is empty if the box has any error.
    fn split(self) -> [Self; 2] {
        let mean = self.cluster.sum[self.widest_axis] / self.cluster.count;
        let mut low_count = 0;
        for index in 0..self.samples.len() {
            if u64::from(self.samples[index][self.widest_axis]) <= mean {
                self.samples.swap(index, low_count);
                low_count += 1;
            }
        }
        let (low, high) = self.samples.split_at_mut(low_count);
        [Self::new(low), Self::new(high)]
    }
}

/// Splits the box with the greatest error until there are `count` boxes, and returns their mean colours.
fn median_cut(samples: &mut [Color], count: usize) -> Vec<Color> {
    let mut boxes = vec![ColorBox::new(samples)];
    while boxes.len() < count {
        match (0..boxes.len()).max_by_key(|&index| boxes[index].error) {
            Some(worst) if boxes[worst].error > 0 => {
                let halves = boxes.swap_remove(worst).split();
                boxes.extend(halves);
            }
            _ => break,
        }
    }
    boxes.iter().filter_map(|one| one.cluster.mean()).collect()
}
