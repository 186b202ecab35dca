package loader

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"egsh/engine/dataset"
	"egsh/engine/work"
)

// trainingCounts counts the training images of every word, those with none included.
func (d *draft) trainingCounts() map[string]int {
	counts := map[string]int{}
	for _, it := range d.items {
		for i, word := range it.tags {
			n := counts[word]
			if it.side == trainSide && !slices.Contains(it.tags[:i], word) {
				n++
			}
			counts[word] = n
		}
	}
	return counts
}

// candidateWords are those that the data declares, or else all that occur.
func (d *draft) candidateWords(counts map[string]int) []string {
	if d.words != nil {
		return d.words
	}
	return slices.Sorted(maps.Keys(counts))
}

// numberWords gives a dataset its vocabulary, tags and truth.
func (d *draft) numberWords(ctx context.Context, into *dataset.Dataset, filter wordFilter) error {
	counts := d.trainingCounts()
	candidates := d.candidateWords(counts)
	numbers := map[string]int32{}
	var testOnly []string
	for _, word := range candidates {
		if _, seen := numbers[word]; seen || filter.allowed != nil && !filter.allowed[word] {
			continue
		}
		if counts[word] >= filter.minCount {
			numbers[word] = int32(len(into.Words))
			into.Words = append(into.Words, word)
		} else if _, occurs := counts[word]; occurs && counts[word] == 0 {
			testOnly = append(testOnly, word)
		}
	}
	switch words := len(into.Words); {
	case words == 0 && d.hasTags():
		return fmt.Errorf("none of the %d words of %s is left; "+
			"lower min_count (now %d), or check word_list and the tags", len(candidates), d.name, filter.minCount)
	case words > maxWords:
		return fmt.Errorf("%s has %d words, past the limit of %d; raise min_count, or give a word_list",
			d.name, words, maxWords)
	case filter.minCount > 1 || filter.allowed != nil:
		work.Note(ctx, "kept %d of %s (min_count=%d)", words, count(len(candidates), "word"), filter.minCount)
	case len(testOnly) > 0 && !d.judged:
		work.Note(ctx, "%s that no training image has cannot be learned, and are not judged "+
			"(min_count=0 counts them as missed): %s", count(len(testOnly), "word"), examples(testOnly))
	}
	into.Tags = make([][]int32, len(d.items))
	for row, it := range d.items {
		into.Tags[row] = numbered(it.tags, numbers)
		cover(into, row, it.numberedCoverage(into.Tags[row], numbers))
	}
	if d.judged {
		return d.numberTruth(ctx, into, numbers)
	}
	return nil
}

// cover sets a row's coverage. A dataset has no list of them until some word is more than implied absent.
func cover(d *dataset.Dataset, row int, c dataset.Coverage) {
	if d.Coverage != nil || !c.Complete() || len(c.Absent)+len(c.By.User)+len(c.By.Model) > 0 ||
		c.By.Rest != dataset.FromFile {
		d.Coverage = append(d.Coverage, make([]dataset.Coverage, len(d.Images)-len(d.Coverage))...)
		d.Coverage[row] = c
	}
}

// numberedCoverage puts each word in one list: present outranks absent, and absent outranks unknown.
func (it *item) numberedCoverage(tags []int32, numbers map[string]int32) dataset.Coverage {
	without := func(words []string, known []int32) (rest []int32) {
		for _, word := range numbered(words, numbers) {
			if !slices.Contains(known, word) {
				rest = append(rest, word)
			}
		}
		return rest
	}
	c := dataset.Coverage{Absent: without(it.absent, tags), Partial: it.partial || it.untagged && it.side == testSide}
	c.Unknown = without(it.unknown, slices.Concat(tags, c.Absent))
	c.By.User = without(it.stated[dataset.FromUser], nil)
	c.By.Model = without(it.stated[dataset.FromModel], c.By.User)
	for _, origin := range []dataset.Origin{dataset.FromModel, dataset.FromUser} {
		if slices.Contains(it.stated[origin], "") {
			c.By.Rest = origin
		}
	}
	return c
}

// numbered returns the ascending numbers of those words that have one.
func numbered(words []string, numbers map[string]int32) []int32 {
	tags := make([]int32, 0, len(words))
	for _, word := range words {
		if number, ok := numbers[word]; ok {
			tags = append(tags, number)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

func (d *draft) numberTruth(ctx context.Context, into *dataset.Dataset, numbers map[string]int32) error {
	concepts := map[string]bool{}
	for _, it := range d.items {
		for _, concept := range it.truth {
			concepts[concept] = true
		}
	}
	judged := map[string]int32{}
	var names, unknown []string
	for _, concept := range slices.Sorted(maps.Keys(concepts)) {
		if number, ok := numbers[concept]; ok {
			judged[concept], names = number, append(names, concept)
		} else {
			unknown = append(unknown, concept)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("none of the words to be judged by (%s) is in the vocabulary; "+
			"lower min_count, or pair them up with aliases=FILE", examples(unknown))
	}
	into.Judged, into.Truth = numbered(names, numbers), make([][]int32, len(d.items))
	for row, it := range d.items {
		if into.Truth[row] = numbered(it.truth, judged); it.unjudged {
			into.Unjudged = append(into.Unjudged, row)
		}
	}
	work.Note(ctx, "judging %s: %s", count(len(names), "word"), strings.Join(names, ", "))
	if len(unknown) > 0 {
		work.Note(ctx, "not judged, as the vocabulary lacks them (aliases=FILE pairs words up): %s",
			strings.Join(unknown, ", "))
	}
	return nil
}
