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
//   - dataset: the table of images, their roles and their tags
//   - loader: makes one from what is on disk
//   - format: arrays, tables and tag files
//
// # Methods
//
// A method is one file, with one registration in its package's Builtins.
//
//   - feature: describes photos as rows of numbers
//   - encoder: pretrained networks, for photos and for text
//   - kernel: how alike two images are
//   - projection: CCA, KCCA, or none
//   - neighbour: the nearest training images
//   - graph: EGCap's graph, its link weights, and the walk
//   - tagger: a score and a probability for each word
//   - metric: the choice of tags, precision, recall and the rest
//   - pipeline: runs them in turn
//
// # Foundations
//
//   - method: what every method declares, and its settings
//   - linalg and simd: matrices, and the vector code beneath them
//   - work: parallel loops, progress, notes and the cache
package engine
