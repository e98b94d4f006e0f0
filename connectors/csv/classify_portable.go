package csv

func classify(data []byte, separator, lineEnd, quote byte, out []marks) {
	classifyPortable(data, separator, lineEnd, quote, out)
}
