package layout

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"egsh/engine/format"
	"egsh/engine/format/tagfile"
)

// These layouts are tag files of forms that tagfile reads, known by their names or by how they start.

var (
	csvFile      = regexp.MustCompile(`(?i)\.csv$`)
	labelsHeader = regexp.MustCompile(`(?i)^\W*` + strings.Join(tagfile.LabelsHeader, `\W+`) + `\W`)
)

// readLabels reads what export labels wrote.
func readLabels(ctx context.Context, s *Source) (*Set, error) {
	set, err := s.readSet(ctx, tagfile.Labels, keep(s.matching(csvFile), opensWith(labelsHeader)))
	if set != nil && len(set.Files) > 1 {
		return nil, fmt.Errorf("%s and %s are both exported labels; choose one with tags=",
			set.Files[0].Path, set.Files[1].Path)
	}
	return set, err
}

var celebAFile = regexp.MustCompile(`(?i)(^|/)list_(attr_celeba|eval_partition)\.(txt|csv)$`)

func readCelebA(ctx context.Context, s *Source) (*Set, error) {
	return s.readSet(ctx, "CelebA", s.matching(celebAFile))
}

var openImagesHeader = regexp.MustCompile(`^\W*ImageID\W+(Source\W+)?LabelName\W+Confidence\b`)

// readOpenImages takes the labels that people checked, where there are any, and not the machine's.
func readOpenImages(ctx context.Context, s *Source) (*Set, error) {
	paths := prefer(keep(s.matching(csvFile), opensWith(openImagesHeader)), func(path string) bool {
		return !strings.Contains(filepath.Base(path), "machine")
	})
	return s.readSet(ctx, tagfile.OpenImages, paths)
}

var (
	jsonFile      = regexp.MustCompile(`(?i)\.json$`)
	cocoStart     = regexp.MustCompile(`"(images|categories|licenses|annotations)"\s*:\s*\[`)
	cocoInstances = regexp.MustCompile(`(?i)(^instances_|\.coco\.json$)`)
	cocoOthers    = regexp.MustCompile(`(?i)^(captions|image_info)_`)
	cocoMasks     = regexp.MustCompile(`(?i)(^|/)(annotations/|(panoptic|stuff)[^/]*/).*\.png$`)
)

// readCOCO takes the instances files of an annotations folder, or else any files in COCO's form.
func readCOCO(ctx context.Context, s *Source) (*Set, error) {
	isInstances := func(path string) bool { return cocoInstances.MatchString(filepath.Base(path)) }
	paths := keep(s.matching(jsonFile), func(path string) bool {
		return !cocoOthers.MatchString(filepath.Base(path)) && s.photosFor(s.nameOf(path)) == nil
	})
	paths = keep(prefer(paths, isInstances), func(path string) bool {
		if isInstances(path) || !opensWith(cocoStart)(path) {
			return isInstances(path)
		}
		text, _ := s.readText(path) // What is not text is not COCO.
		return strings.Contains(text, `"categories"`) && strings.Contains(text, `"category_id"`)
	})
	set, err := s.readSet(ctx, tagfile.COCO, paths)
	if set != nil {
		set.IsMask = cocoMasks.MatchString
	}
	return set, err
}

var (
	roboflowFile  = regexp.MustCompile(`(^|/)(_classes\.csv|_annotations\.(csv|txt|createml\.json))$`)
	roboflowNames = regexp.MustCompile(`^_classes\.txt$`)
)

// readRoboflow reads the exports that keep one file in each split's folder. Its others are COCO, VOC or YOLO.
func readRoboflow(ctx context.Context, s *Source) (*Set, error) {
	numbered := *s
	numbered.Options.Numbered = true
	set, err := numbered.readSet(ctx, "Roboflow", s.matching(roboflowFile))
	if set == nil {
		return nil, err
	}
	for _, file := range set.Files {
		file.Without("unlabeled")
		if paths := near(file.Path, "", roboflowNames); paths != nil && filepath.Ext(file.Path) == ".txt" {
			if err := s.nameFrom(file, paths[0]); err != nil {
				return nil, err
			}
		}
	}
	return set, nil
}

// nameFrom names a file's class numbers, unless the user does, and declares the classes as its words.
func (s *Source) nameFrom(file *tagfile.File, path string) error {
	if s.Options.Numbered || !file.HasTags() {
		return nil
	}
	names, err := tagfile.ReadNames(path, s.Options.Encoding)
	if err != nil {
		return err
	}
	for i := len(names.IDs); i < len(names.Words); i++ { // These formats count from 0, whichever classes occur.
		names.IDs = append(names.IDs, fmt.Sprint(i))
	}
	if err := file.Name(names); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	file.Words = names.Words
	return nil
}

var (
	metadataFile = regexp.MustCompile(`(^|/)metadata\.(csv|jsonl|parquet)$`)
	fileNameKey  = regexp.MustCompile(`file_name`)
	datasetCard  = regexp.MustCompile(`^README\.md$`)
	frontMatter  = regexp.MustCompile(`(?s)^---\n(.*?)\n---`)
)

// readHuggingFace reads an ImageFolder. Class numbers are named in the YAML that heads its dataset card.
func readHuggingFace(ctx context.Context, s *Source) (*Set, error) {
	paths := keep(s.matching(metadataFile), func(path string) bool {
		return format.IsParquet(path) || opensWith(fileNameKey)(path)
	})
	if paths == nil {
		return nil, nil
	}
	var card []string
	if cards := near(paths[0], "", datasetCard); cards != nil {
		text, _ := s.readText(cards[0]) // A card is optional.
		card = frontMatter.FindStringSubmatch(text)
	}
	set, err := s.readSet(ctx, "Hugging Face image folder", paths)
	if set == nil {
		return nil, err
	}
	for _, file := range set.Files {
		for folder := range strings.SplitSeq(s.within(filepath.Dir(file.Path)), "/") {
			file.Side = max(file.Side, tagfile.SideWithin(folder))
		}
		if card == nil || s.Options.Numbered {
			continue
		}
		if names, ok := tagfile.ClassLabels(card[1]); ok {
			_ = file.Name(names) // The tags may be names already.
		}
	}
	return set, nil
}

var (
	xmlFile   = regexp.MustCompile(`(?i)\.xml$`)
	cvatStart = regexp.MustCompile(`<annotations>\s*<(version|meta|image)\b`)
)

func readCVAT(ctx context.Context, s *Source) (*Set, error) {
	paths := keep(s.matching(xmlFile), func(path string) bool {
		return s.photosFor(s.nameOf(path)) == nil && opensWith(cvatStart)(path)
	})
	set, err := s.readSet(ctx, tagfile.CVAT, paths)
	if set != nil {
		set.Published = false
	}
	return set, err
}
