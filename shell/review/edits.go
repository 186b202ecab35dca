package review

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"egsh/commands/session"
	"egsh/engine/dataset"
	"egsh/engine/pipeline"
)

// A verdict is what one click or key says, of one photo or of several.
type verdict struct {
	Others dataset.Others `json:"others"`
	Photos []struct {
		Row                      int
		Present, Absent, Unknown []string
	} `json:"photos"`
}

// An outcome tells the page how the photos of an edit now stand.
type outcome struct {
	Command string   `json:"command"`
	Cards   []card   `json:"cards"`
	Notes   []string `json:"notes"`
}

func (s *Server) tag(r *http.Request, sc *scene) (any, error) {
	v := verdict{Others: dataset.OthersAuto}
	if err := json.NewDecoder(r.Body).Decode(&v); err != nil {
		return nil, err
	}
	if !slices.Contains([]dataset.Others{dataset.OthersAuto, dataset.OthersAbsent, dataset.OthersKept}, v.Others) {
		return nil, fmt.Errorf("others cannot be %q", v.Others)
	}
	edit := dataset.Edit{Origin: dataset.FromUser, Others: v.Others}
	for _, p := range v.Photos {
		if p.Row < 0 || p.Row >= len(sc.data.Images) {
			return nil, fmt.Errorf("there is no photo %d", p.Row)
		}
		id := sc.data.Images[p.Row].ID
		edit.Statements = append(edit.Statements,
			dataset.Statement{Image: id, Present: p.Present, Absent: p.Absent, Unknown: p.Unknown})
	}
	return s.do(r, sc, func(*session.Session) (string, dataset.Edit, error) {
		return session.EditCommand(edit), edit, nil
	})
}

func (s *Server) undo(r *http.Request, sc *scene) (any, error) {
	return s.do(r, sc, func(now *session.Session) (string, dataset.Edit, error) {
		edits := now.Edits(now.Chosen[pipeline.Dataset])
		if len(edits) == 0 {
			return "", dataset.Edit{}, errors.New("there is nothing to undo")
		}
		return "undo", edits[len(edits)-1].Edit, nil
	})
}

// do runs a command that makes or takes back an edit, unless the prompt has moved to other images meanwhile.
func (s *Server) do(r *http.Request, sc *scene, command func(*session.Session) (string, dataset.Edit, error),
) (any, error) {
	var edit dataset.Edit
	notes, err := s.shell.Do(r.Context(), func(now *session.Session) (line string, err error) {
		if latest, err := s.scene(); err != nil || latest.images != sc.images {
			return "", errOtherImages
		}
		line, edit, err = command(now)
		return line, err
	})
	if err != nil {
		return nil, err
	}
	after, err := s.scene()
	if err != nil {
		return nil, err
	}
	var rows []int
	rowOf := after.data.RowsByID()
	for _, statement := range edit.Statements[:min(len(edit.Statements), mostCards)] {
		if row, held := rowOf[statement.Image]; held {
			rows = append(rows, row)
		}
	}
	return outcome{session.EditCommand(edit), cardsOf(after.data, rows), notes}, nil
}
