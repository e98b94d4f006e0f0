package join

import "sync/atomic"

// Path is one of the ways that rows can take through the join.
type Path uint8

// The paths. Those that compare count only if they found a changed row.
const (
	ChangedInPlace Path = iota
	ChangedInPartition
	ChangedAgainstResident
	AddedAgainstResident
	LooseScattered
	SkippedByMerge
	Realigned
	LogJoined
	Spilled
	Split
	RepeatsPaired
	PartitionSetAside
	SortedOnDisk
	WrittenInPieces
	WrittenByColumn
	WrittenFromResident
	paths
)

func (p Path) String() string {
	return [...]string{
		"changed in place", "changed in a partition", "changed against the resident table", "added against the resident table",
		"loose rows scattered", "skipped by a merge", "realigned", "key log joined", "spilled", "split", "repeats paired", "partition set aside", "sorted on disk", "written in pieces",
		"written by column", "written from the resident table",
	}[p]
}

// Paths records which were taken, so that a test can show that it has reached them all.
type Paths [paths]atomic.Bool

// note records a path if it was taken. It does nothing on nil.
func (p *Paths) note(path Path, taken bool) {
	if p != nil && taken {
		p[path].Store(true)
	}
}
