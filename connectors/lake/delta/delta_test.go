package delta

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rowdiff/rowdiff/connectors/connectortest"
	"github.com/rowdiff/rowdiff/connectors/lake"
)

// sorted puts rows of flat values in order, since a writer lists a commit's files in any.
func sorted(rows string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.Trim(rows, "[]"), "] [")), "; ")
}

const latestHistory = `2 "c/%d" NULL; 3 "a b" "set"; 4 NULL NULL; 5 "e" "new"`

func TestEveryVersionThatDeltalakeWrote(t *testing.T) {
	c := fixture(t, "history")
	versions := []string{
		`1 "a b"; 2 "c/%d"`, `1 "a b"; 2 "c/%d"; 3 "a b"; 4 NULL`, `2 "c/%d"; 3 "a b"; 4 NULL`,
		`2 "c/%d" NULL; 3 "a b" NULL; 4 NULL NULL; 5 "e" "new"`, latestHistory,
	}
	from := func(first int) {
		for version := first; version < len(versions); version++ {
			if got := sorted(c.read(int64(version))); got != versions[version] {
				t.Errorf("version %d: got %s, want %s", version, got, versions[version])
			}
		}
	}
	from(0)
	c.refuses(5, "has no version 5: its latest is 4")
	c.remove(logName(0, "json"), logName(1, "json"))
	from(2)
	c.refuses(1, "may have been cleaned up")
	fixture(t, "empty").want(-1, "[]")
	craft(t).refuses(-1, "is not a Delta table")
}

func TestEveryTypeInFilesAndInPartitions(t *testing.T) {
	values := `[true -128 32767 -7 9223372036854775807 0.1 -2.5e-7 12345678901234567890.120 "é=+" 0x6101 1969-12-31 ` +
		`2024-02-29 01:02:03.456789+00:00 2024-02-29 01:02:03.456789 [1, NULL] {"at": 2024-02-29 01:02:03.456789+00:00} {"k": 1}]`
	nulls := "[" + strings.Repeat("NULL ", 15) + "NULL]"
	for _, name := range []string{"types", "partitions"} {
		if got := fixture(t, name).read(-1); got != "["+values+" "+nulls+"]" && got != "["+nulls+" "+values+"]" {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, values)
		}
	}
}

func TestPartitionValuesAsSparkWritesThem(t *testing.T) {
	for _, p := range [][3]string{
		{"timestamp", `"P":"1970-01-01T00:00:01.5Z"`, "1970-01-01 00:00:01.500000+00:00"}, {"double", `"p":"-Infinity"`, "-inf"},
		{"decimal(20,10)", `"p":"1E-9"`, "0.0000000010"}, {"binary", `"p":"a\u0001"`, "0x6101"}, {"string", `"p":""`, "NULL"}, {"date", "", "NULL"},
		{"byte", `"p":"128"`}, {"decimal(3,1)", `"p":"1.25"`}, {"date", `"p":"2023-02-29"`}, {"timestamp", `"p":"2024-01-01 00:00:00.0000001"`}, {"long", `"q":"1"`},
	} {
		c := craft(t)
		c.commit(0, features(), columns(idColumn+`,{"name":"p","type":"`+p[0]+`"}`, `,"partitionColumns":["p"]`), add("a", c.data("a", 1), `,"partitionValues":{`+p[1]+`}`))
		if p[2] == "" {
			c.refuses(0, "partition value")
		} else {
			c.want(0, "[[1 "+p[2]+"]]")
		}
	}
}

func TestDamageIsNeverAShorterTable(t *testing.T) {
	last := logName(4, "json")
	for words, damage := range map[string]func(crafted){
		"lacks the commit of version 3": func(c crafted) { c.remove(logName(3, "json")) },
		"lacks the commit of version 9": func(c crafted) { c.put("_delta_log/_last_checkpoint", `{"version":9}`) },
		"lacks the commit of version 5": func(c crafted) { c.put(logName(5, "crc"), "{}") },
		"log data is cut short":         func(c crafted) { c.put(last, c.get(last)[:len(c.get(last))-9]) },
		"is empty":                      func(c crafted) { c.put(last) },
		"action 2 cannot be read":       func(c crafted) { c.put(last, "{}", "nonsense") },
		"no path or no size":            func(c crafted) { c.put(last, `{"add":{"path":"a"}}`) },
		"has no footer":                 func(c crafted) { c.put(logName(2, "checkpoint.parquet"), "PAR1") },
		"there is no such file":         func(c crafted) { c.remove("zone=e") },
		"but the log lists 4":           func(c crafted) { c.put(logName(4, "crc"), `{"numFiles":5,"tableSizeBytes":1}`) },
		"both adds and removes":         func(c crafted) { c.commit(5, add("a", 1, ""), remove("a", "")) },
		"but the table lists it with 2": func(c crafted) { c.commit(5, add("a", c.data("a", 1), `,"stats":"{\"numRecords\":2}"`)) },
		"is not on the disk":            func(c crafted) { c.commit(5, add("s3://other/a", 1, "")) },
		`"catalogManaged"`:              func(c crafted) { c.commit(5, features("timestampNtz", "catalogManaged")) },
		"reader version 4":              func(c crafted) { c.commit(5, `{"protocol":{"minReaderVersion":4}}`) },
		`"variantType"`:                 func(c crafted) { c.commit(5, features("variantType"), columns(`{"name":"v","type":"variant"}`, "")) },
		`the type "interval"`:           func(c crafted) { c.commit(5, columns(`{"name":"v","type":"interval"}`, "")) },
	} {
		c := fixture(t, "history")
		damage(c)
		c.refuses(-1, words)
	}
}

func TestCheckpointForms(t *testing.T) {
	for _, suffixes := range [][]string{
		{"checkpoint.parquet"}, {"checkpoint.80a083e8.json"}, {"checkpoint.80a083e8.parquet"},
		{"checkpoint.0000000001.0000000002.parquet", "checkpoint.0000000002.0000000002.parquet"},
	} {
		c := craft(t)
		second, actions := "_delta_log/_sidecars/s 1.parquet", []string{features(), columns(idColumn, ""), add("a", c.data("a", 1), "")}
		if len(suffixes) > 1 {
			second = logName(7, suffixes[1])
		}
		size := c.checkpoint(second, add("b", c.data("b", 2, 3), inline(0)), add("c", c.data("c", 4), ""))
		if len(suffixes) == 1 {
			actions = append(actions, fmt.Sprintf(`{"sidecar":{"path":"s%%201.parquet","sizeInBytes":%d}}`, size))
		}
		c.checkpoint(logName(7, suffixes[0]), actions...)
		c.commit(8, remove("c", ""), add("d", c.data("d", 5), ""))
		// The newest checkpoint lacks a part, and the pointer is to that one.
		c.checkpoint(logName(8, "checkpoint.0000000001.0000000002.parquet"), features(), columns(idColumn, ""))
		c.put("_delta_log/_last_checkpoint", `{"version":8,"parts":2}`)
		c.want(7, "[[1] [3] [4]]")
		c.want(-1, "[[1] [3] [5]]")
		c.remove(second)
		c.refuses(-1, map[int]string{1: "there is no such file", 2: "lacks the commit of version 7"}[len(suffixes)])
	}
}

func TestCutJSONCheckpoint(t *testing.T) {
	c := craft(t)
	c.checkpoint(logName(1, "checkpoint.80a083e8.json"), features(), columns(idColumn, ""))
	c.put("_delta_log/_last_checkpoint", `{"version":1,"numOfAddFiles":1}`)
	c.refuses(-1, "_last_checkpoint counts 1")
}

func TestCompactionStandsInForCommits(t *testing.T) {
	c := craft(t)
	c.commit(0, features(), columns(idColumn, ""), add("a", c.data("a", 1), ""))
	c.commit(3, add("c", c.data("c", 3), ""))
	c.put(logName(1, fmt.Sprintf("%020d.compacted.json", 3)), remove("a", ""), add("b", c.data("b", 2), ""), add("c", c.data("c", 3), ""))
	c.want(-1, "[[2] [3]]")
	c.refuses(2, "lacks the commit of version 2")
}

func TestOneFileUnderSeveralNames(t *testing.T) {
	c := craft(t)
	absolute, size := "file:///"+strings.TrimPrefix(filepath.ToSlash(c.root), "/")+"/a%20b", c.data("a b", 1)
	c.commit(0, features(), columns(idColumn, ""), add(absolute, size, ""), add("s3://other/a", 1, ""))
	c.commit(1, add("a%20b", size, ""), remove("s3://other/a", ""))
	c.commit(2, remove(absolute, ""))
	c.commit(3, add(absolute, size, ""))
	c.want(1, "[[1]]")
	c.want(2, "[]")
	c.want(3, "[[1]]")
	got := readSpec(t, &lake.Spec{URI: c.root, Permit: func(path string) error {
		if strings.HasSuffix(path, "a b") {
			return errors.New("not permitted")
		}
		return nil
	}})
	if got != "error: not permitted" {
		t.Errorf("got %s", got)
	}
}

func TestDeletionVectors(t *testing.T) {
	// The id and its file's name are the protocol's own example.
	const id, name = "ab^-aqEH.-t@S}K{vb[*k^", "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin"
	c, one, two := craft(t), bitmap(1), bitmap(0, 3)
	size, content := c.data("a", 10, 11, 12, 13), "\x01"+frame(one)+frame(two)
	c.put(name, content)
	relative := withVector("u", id, 1, len(one), 1)
	absolute := withVector("p", filepath.ToSlash(c.root)+"/"+name, 1+len(frame(one)), len(two), 2)
	c.commit(0, features("deletionVectors"), columns(idColumn, ""), add("a", size, ""))
	c.commit(1, add("a", size, relative), remove("a", ""))
	c.commit(2, remove("a", relative), add("a", size, absolute))
	c.commit(3, remove("a", absolute), add("a", size, inline(0, 1, 2, 3)))
	for version, rows := range []string{"[[10] [11] [12] [13]]", "[[10] [12] [13]]", "[[11] [12]]", "[]"} {
		c.want(int64(version), rows)
	}
	for words, vector := range map[string]string{
		"is listed with 2": withVector("u", id, 1, len(one), 2), "is not the one listed": withVector("u", id, 2, len(one), 1),
		"is cut short": withVector("u", id, 70, len(one), 1), "unknown storage type": withVector("x", id, 1, 1, 1),
		"no such file": withVector("u", id[1:], 1, 1, 1), "not Z85": withVector("i", "~~~~~", 0, 4, 1), "at position 4": inline(4),
	} {
		c.commit(4, add("a", size, vector))
		c.refuses(4, words)
	}
	c.put(name, content[:len(content)-1]+"?")
	c.refuses(2, "checksum")
}

func TestColumnMapping(t *testing.T) {
	type inner struct {
		X int32 `parquet:"col-x,id(3)"`
	}
	type row struct {
		Dropped string  `parquet:"id,id(9)"`
		ID      int32   `parquet:"col-id,id(1)"`
		List    []inner `parquet:"col-list,list,id(2)"`
	}
	for mode, prefix := range map[string]string{"name": "col-", "id": "other-"} {
		mapped := func(name, typ string, id int) string {
			return fmt.Sprintf(`{"name":%q,"type":%s,"metadata":{"delta.columnMapping.id":%d,"delta.columnMapping.physicalName":%q}}`, name, typ, id, prefix+name)
		}
		list := `{"type":"array","elementType":` + structOf(mapped("new", `"date"`, 4)+","+mapped("x", `"double"`, 3)) + `}`
		c := craft(t)
		c.commit(0, `{"protocol":{"minReaderVersion":2}}`,
			columns(mapped("id", `"long"`, 1)+","+mapped("list", list, 2)+","+mapped("p", `"string"`, 5),
				`,"partitionColumns":["p"],"configuration":{"delta.columnMapping.mode":"`+mode+`"}`),
			add("a", putRows(c, "a", row{"old", 1, []inner{{2}}}), `,"partitionValues":{"`+prefix+`p":"v"}`))
		c.want(0, `[[1 [{"new": NULL, "x": 2.0}] "v"]]`)
		if c.commit(1, add("b", c.data("b", 1), "")); mode == "id" {
			c.refuses(1, "has no field ids")
		}
	}
}

func TestLongListOfFilesIsSpooledInOrder(t *testing.T) {
	list := &fileList{env: connectortest.Env(t)}
	defer list.release()
	const commits, each = 5, 9000
	for commit := int64(commits - 1); commit >= 0; commit-- {
		list.beginOlder()
		for i := range int64(each) {
			check(t, list.add(&fileAction{Path: "a", Size: new(commit*each + i)}))
		}
	}
	for range 2 {
		var next int64
		check(t, list.each(func(a *fileAction) error {
			if next++; *a.Size != next-1 {
				return fmt.Errorf("file %d came in place %d", *a.Size, next-1)
			}
			return nil
		}))
		if next != commits*each || list.spool == nil {
			t.Errorf("visited %d files, with %d bytes spooled", next, list.spooled)
		}
	}
}

func FuzzLog(f *testing.F) {
	c := craft(f)
	size := c.data("a", 1, 2)
	c.commit(0, features(), columns(idColumn, ""), add("a", size, ""))
	f.Add(remove("a", "") + add("a", size, inline(1)))
	f.Add(add("a", size, withVector("u", "ab^-aqEH.-t@S}K{vb[*k^", 1, 34, 1)))
	f.Add(features("columnMapping") + columns(`{"name":"m","type":{"type":"map","keyType":"string","valueType":`+structOf(idColumn)+`}}`, ""))
	f.Add(columns(idColumn+`,{"name":"p","type":"decimal(9,2)"}`, `,"partitionColumns":["p"]`) + add("a", size, `,"partitionValues":{"p":"1.5"}`))
	f.Fuzz(func(t *testing.T, commit string) {
		crafted{t, c.root}.commit(1, commit)
		got := readSpec(t, &lake.Spec{URI: c.root, Permit: func(path string) error {
			if !strings.HasPrefix(filepath.Clean(path), c.root) {
				return errors.New(c.root + " does not hold it")
			}
			return nil
		}})
		if strings.HasPrefix(got, "error: ") && !strings.Contains(got, c.root) {
			t.Errorf("the table is not named in %s", got)
		}
	})
}

func TestInlineVectorOfTheProtocol(t *testing.T) {
	c, ids := craft(t), make([]int32, 30)
	var want [][]int
	for i := range ids {
		if ids[i] = int32(i); !slices.Contains([]int{3, 4, 7, 11, 18, 29}, i) {
			want = append(want, []int{i})
		}
	}
	example := withVector("i", "wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", 0, 40, 6)
	c.commit(0, features("deletionVectors"), columns(idColumn, ""), add("a", c.data("a", ids...), example))
	c.want(0, fmt.Sprint(want))
}

func TestPartitionValuesThatAreNotUnicode(t *testing.T) {
	table := columns(idColumn+`,{"name":"p","type":"binary"}`, `,"partitionColumns":["p"]`)
	for text, want := range map[string]string{
		"\x81": "", `\ud800`: "", `\\ufffd\udc00`: "", `\uFFFD` + "\uFFFD": "[[1 0xefbfbdefbfbd]]", `\ud83d\ude00`: "[[1 0xf09f9880]]",
	} {
		c := craft(t)
		c.commit(0, features(), table, add("a", c.data("a", 1), `,"partitionValues":{"p":"`+text+`"}`))
		if want == "" {
			c.refuses(0, "not valid Unicode")
		} else {
			c.want(0, want)
		}
	}
	type row struct {
		Add struct {
			Partitions map[string]string `parquet:"partitionValues"`
		} `parquet:"add"`
	}
	c, r := craft(t), row{}
	r.Add.Partitions = map[string]string{"p": "\x81"}
	putRows(c, logName(0, "checkpoint.parquet"), r)
	c.refuses(0, "not UTF-8")
}
