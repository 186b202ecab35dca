package commands

import (
	"errors"
	"io"

	"egsh/commands/export"
)

// exportedLabels returns the function that writes all that is known of the current dataset's tags.
func (c *Call) exportedLabels(extension string) (func(io.Writer) error, error) {
	d, err := c.Session.Data()
	if err != nil {
		return nil, err
	}
	if extension != ".csv" && extension != ".xlsx" {
		return nil, errors.New("labels go to .csv or .xlsx, which load reads back with tags=FILE")
	}
	return func(w io.Writer) error { return export.TableWriters[extension](w, export.Labels(d)) }, nil
}
