//go:build full

package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// metadata is what a read needs of a table's metadata file.
type metadata struct {
	FormatVersion   int        `json:"format-version"`
	UUID            string     `json:"table-uuid"`
	Location        string     `json:"location"`
	Schemas         []schema   `json:"schemas"`
	CurrentSchema   *int       `json:"current-schema-id"`
	Specs           []spec     `json:"partition-specs"`
	Snapshots       []snapshot `json:"snapshots"`
	CurrentSnapshot *int64     `json:"current-snapshot-id"`
	Log             []struct {
		File string `json:"metadata-file"`
	} `json:"metadata-log"`
	Properties struct {
		NameMapping   string `json:"schema.name-mapping.default"`
		MetadataPath  string `json:"write.metadata.path"`
		EncryptionKey string `json:"encryption.key-id"`
	} `json:"properties"`
	Refs struct {
		Main *struct {
			ID int64 `json:"snapshot-id"`
		} `json:"main"`
	} `json:"refs"`

	// Format version 1 may have these in place of the lists.
	OnlySchema *schema          `json:"schema"`
	OnlySpec   []partitionField `json:"partition-spec"`
}

type spec struct {
	ID     int32            `json:"spec-id"`
	Fields []partitionField `json:"fields"`
}

type partitionField struct {
	ID        int    `json:"field-id"`
	Source    int    `json:"source-id"`
	Transform string `json:"transform"`
}

type snapshot struct {
	ID           int64  `json:"snapshot-id"`
	Schema       *int   `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	// Manifests takes the place of ManifestList in the oldest tables.
	Manifests []string `json:"manifests"`
	KeyID     string   `json:"key-id"`
	Summary   struct {
		DataFiles   json.Number `json:"total-data-files"`
		DeleteFiles json.Number `json:"total-delete-files"`
	} `json:"summary"`
}

const (
	newestFormat     = 3
	firstPartitionID = 1000
)

func parseMetadata(text []byte) (*metadata, error) {
	m := new(metadata)
	err := json.Unmarshal(text, m)
	switch {
	case m.FormatVersion > newestFormat:
		return nil, unsupported(fmt.Sprintf("has Iceberg format version %d", m.FormatVersion))
	case err != nil:
		return nil, err
	case m.FormatVersion < 1 || m.Location == "":
		return nil, errors.New("it has no format-version or no location")
	}
	if m.OnlySchema != nil && (m.CurrentSchema == nil || len(m.Schemas) == 0) {
		m.Schemas, m.CurrentSchema = append(m.Schemas, *m.OnlySchema), &m.OnlySchema.ID
	}
	if len(m.Specs) == 0 {
		m.Specs = []spec{{Fields: m.OnlySpec}}
	}
	for _, s := range m.Specs {
		for i := range s.Fields {
			if s.Fields[i].ID == 0 {
				s.Fields[i].ID = firstPartitionID + i
			}
		}
	}
	if m.CurrentSnapshot != nil && *m.CurrentSnapshot == -1 {
		m.CurrentSnapshot = nil
	}
	if main := m.Refs.Main; main != nil {
		if m.CurrentSnapshot != nil && *m.CurrentSnapshot != main.ID {
			return nil, errors.New("its current snapshot is not that of its main branch")
		}
		m.CurrentSnapshot = &main.ID
	}
	if m.CurrentSnapshot != nil && m.snapshot(*m.CurrentSnapshot) == nil {
		return nil, fmt.Errorf("it lacks its current snapshot, %d", *m.CurrentSnapshot)
	}
	if m.CurrentSchema == nil || m.schema(*m.CurrentSchema) == nil {
		return nil, errors.New("it lacks its current schema")
	}
	return m, nil
}

func first[T any](list []T, wanted func(T) bool) *T {
	if i := slices.IndexFunc(list, wanted); i >= 0 {
		return &list[i]
	}
	return nil
}

func (m *metadata) snapshot(id int64) *snapshot {
	return first(m.Snapshots, func(s snapshot) bool { return s.ID == id })
}

func (m *metadata) schema(id int) *schema {
	return first(m.Schemas, func(s schema) bool { return s.ID == id })
}

func (m *metadata) spec(id int32) *spec {
	return first(m.Specs, func(s spec) bool { return s.ID == id })
}

// partitions reports whether the spec divides a table. A void field is one that was dropped.
func (s *spec) partitions() bool {
	return slices.ContainsFunc(s.Fields, func(f partitionField) bool { return f.Transform != "void" })
}
