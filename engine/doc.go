// Package engine is a map of egsh's library, which never prints and needs no shell.
//
// Start with [egsh/engine/pipeline], whose examples run both papers' methods. A pipeline is
//
//	dataset → features → projection → graph → tagger
//
// and is judged by metrics. Long calls take a context, which also carries the cache and the progress.
//
// # Data
//
//   - dataset: images, tags and splits
//   - source: loads a dataset from disk; fetch downloads one; demo and scene draw one
//   - format: arrays, ARFF, delimited text and tag files
//   - photo: decodes images
//
// # Methods
//
// A method is one file, with one registration in its package's Builtins.
//
//   - feature: describes photos as rows of numbers
//   - kernel: how alike two images are
//   - projection: CCA, KCCA, or none
//   - neighbour: the nearest training images
//   - graph: EGCap's graph, its link weights, and the walk
//   - tagger: a score for each word
//   - calibrate: scores as probabilities
//   - metric: precision, recall and the rest, with the bootstrap
//   - method and setting: what every method declares
//
// # Experiments
//
//   - pipeline: runs recipes
//   - tune: sweeps and searches; cluster and slurm spread them over a job array
//   - session: named objects and results; archive saves them
//   - result, chart and isomap: tables and figures
//   - published: the papers' own tables
//
// # Foundations
//
//   - linalg, simd and logistic: numerics
//   - cache: values kept by a hash of their recipe
//   - work: parallel loops, progress and notes
//   - atomicfile: writes that leave the old file whole
//   - realdata: finds the real datasets for tests
package engine
