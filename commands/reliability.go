package commands

import (
	"context"
	"fmt"
	"slices"

	"egsh/commands/result"
	"egsh/engine/dataset"
	"egsh/engine/metric"
	"egsh/engine/pipeline"
	"egsh/engine/tagger"
	"egsh/engine/tagger/calibrate"
)

// reliability checks annotate's probabilities against the truth, for eval by=probability.
func reliability(ctx context.Context, c *Call, name string) (*result.Output, error) {
	chain, err := c.Session.Through(ctx, name, pipeline.Tagger)
	if err != nil {
		return nil, err
	}
	var given, all calibrate.Reliability
	protocol := c.protocol()
	for part := range protocol.Parts() {
		p, err := chain.Part(protocol, part)
		if err != nil {
			return nil, err
		}
		if err := addReliability(ctx, p, protocol.Choice, &given, &all); err != nil {
			return nil, err
		}
	}
	t := result.NewTable("from:%.1f", "to:%.1f", "tags", "mean p:%.3f", "true:%.3f", "-error")
	which := fmt.Sprintf("the %d tags of each image", protocol.N)
	if protocol.Thresholded() {
		which = "the tags of min=" + protocol.MinText()
	}
	t.Title = fmt.Sprintf("%s, on split=%s %s", which, protocol.Split, batchMark(chain))
	t.Caption = fmt.Sprintf("Expected calibration error, in points: %.2f over these tags, "+
		"and %.3f over every image and word.",
		given.Gap(), all.Gap())
	for i, bin := range given {
		count := float64(bin.Count)
		t.Add(float64(i)/calibrate.Bins, float64(i+1)/calibrate.Bins, bin.Count, bin.Expected/count,
			bin.Found/count, given.Gap())
	}
	return result.Of(t), nil
}

func addReliability(
	ctx context.Context, p pipeline.Pipeline, choice metric.Choice, given, all *calibrate.Reliability,
) error {
	model, err := p.Model(ctx)
	if err != nil {
		return err
	}
	if _, err := model.Calibration(ctx); err != nil {
		return err
	}
	prediction, err := model.Predict(ctx, tagger.Query{Batch: model.Input.Test}, choice, true)
	if err != nil {
		return err
	}
	for i, row := range p.Data.Test {
		top := prediction.Choose(choice, i)
		for word, chance := range prediction.Probabilities.Row(i) {
			state := p.Data.State(row, int32(word))
			if state == dataset.Unknown || p.Data.Origin(row, int32(word)) == dataset.FromModel {
				continue
			}
			if all.Add(chance, state == dataset.Present); slices.Contains(top, int32(word)) {
				given.Add(chance, state == dataset.Present)
			}
		}
	}
	return nil
}
