package jupyter

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"html"
	"image/png"
	"io"
	"strings"
	"sync"
	"time"

	"egsh/commands/result"
	"egsh/shell"
	"egsh/shell/page"
	"egsh/shell/render"
)

// output is the shell's frontend: it sends what a cell gives to the notebook.
type output struct {
	*connection
	ctx  context.Context // of the cell, since a Frontend's methods take none
	cell message

	mu    sync.Mutex
	bar   string    // the id of the display that shows progress, if there is one
	drawn time.Time // when that was last sent, or else when the command began
}

// barPause keeps quick work from showing a bar, and slow work from flooding the notebook.
const barPause = 500 * time.Millisecond

// plotHeight, in CSS pixels, brings a plot drawn for print down to the size of the text around it.
const plotHeight = 420

func (o *output) begin(ctx context.Context, cell message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ctx, o.cell, o.drawn = ctx, cell, time.Now()
}

func (o *output) emit(kind string, content object) {
	if !o.cell.content.Silent {
		o.publish(o.cell, kind, content)
	}
}

// Show implements shell.Frontend. Plots go apart from the HTML, so that nbconvert and a right click can save them.
func (o *output) Show(e shell.Entry) error {
	o.endProgress()
	rest := *e.Result
	if len(rest.Figures) > 0 {
		// A plot stands for its rows, but not for what is said of them.
		for _, table := range rest.Tables {
			rest.Text = strings.TrimSpace(rest.Text + "\n" + table.Caption)
		}
		rest.Tables, rest.Figures = nil, nil
	}
	if len(rest.Tables)+len(rest.Galleries) > 0 {
		// An interrupted sweep still shows the rows that it finished.
		ctx := o.ctx
		if len(rest.Galleries) == 0 {
			ctx = context.WithoutCancel(ctx)
		}
		data, err := bundle(ctx, &rest)
		if err != nil {
			return err
		}
		o.emit("display_data", object{"data": data, "metadata": object{}})
	} else if rest.Text != "" {
		o.print(rest.Text)
	}
	for _, figure := range e.Result.Figures {
		var picture bytes.Buffer
		if err := figure.Write(&picture, "png"); err != nil {
			return err
		}
		size, err := png.DecodeConfig(bytes.NewReader(picture.Bytes()))
		if err != nil {
			return err
		}
		o.emit("display_data", object{
			"data":     object{"image/png": picture.Bytes(), "text/plain": render.Printable(figure.Title())},
			"metadata": object{"image/png": object{"width": size.Width * plotHeight / size.Height}},
		})
	}
	return nil
}

// bundle renders a result for notebooks and for consoles.
func bundle(ctx context.Context, r *result.Output) (object, error) {
	var text strings.Builder
	if err := (render.Terminal{Out: &text}).Render(r); err != nil {
		return nil, err
	}
	markup, err := page.Fragment(ctx, r)
	return object{"text/plain": strings.TrimSuffix(text.String(), "\n"), "text/html": markup}, err
}

func (o *output) print(text string) {
	o.emit("stream", object{"name": "stdout", "text": render.Printable(strings.TrimSuffix(text, "\n")) + "\n"})
}

// ErrorStream takes the place of os.Stderr in scripts, which would otherwise write to Jupyter's log.
func (o *output) ErrorStream() io.Writer { return errorStream{o} }

type errorStream struct{ *output }

func (s errorStream) Write(text []byte) (int, error) {
	s.emit("stream", object{"name": "stderr", "text": string(text)})
	return len(text), nil
}

// Note implements shell.Frontend. Notebooks paint standard error red, and a note is no error.
func (o *output) Note(text string) { o.print(text) }

// Progress implements shell.Frontend.
func (o *output) Progress(task string, done, total int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if done >= total || time.Since(o.drawn) < barPause {
		return
	}
	kind := "update_display_data"
	if o.bar == "" {
		kind, o.bar = "display_data", rand.Text()
	}
	o.drawBar(kind, object{
		"text/plain": fmt.Sprintf("%s: %d of %d", task, done, total),
		"text/html":  fmt.Sprintf(`<progress value="%d" max="%d"></progress> %s`, done, total, html.EscapeString(task)),
	})
}

func (o *output) drawBar(kind string, data object) {
	o.emit(kind, object{"data": data, "metadata": object{}, "transient": object{"display_id": o.bar}})
	o.drawn = time.Now()
}

func (o *output) endProgress() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bar != "" {
		o.drawBar("update_display_data", object{"text/plain": "", "text/html": ""})
	}
	o.bar, o.drawn = "", time.Now()
}

func traceback(err error) []string {
	return strings.Split("error: "+render.Printable(err.Error()), "\n")
}
