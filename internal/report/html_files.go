package report

import (
	"bytes"
	"encoding/base64"
	"image"
	_ "image/gif" // for image.Decode, as is webp
	"image/jpeg"
	"image/png"
	"strings"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers the decoder

	"worthit/tasks"
)

const (
	thumbnailSide = 320         // pixels
	thumbnailRoom = 2_000_000   // bytes of the page, for all of them
	mostPixels    = 25_000_000  // of one image, which is decoded whole
	mostWork      = 300_000_000 // pixels decoded and bytes read, so that the page is written in seconds
)

// A fileText is one of a task's files. Image is its key in gridData.Images, which may lack it.
type fileText struct {
	Name  string `json:"name"`
	Image string `json:"image,omitempty"`
}

// imageKey is "" for a file that is no image.
func imageKey(f tasks.File) string {
	if !strings.HasPrefix(f.Type, "image/") {
		return ""
	}
	return f.SHA256[:min(len(f.SHA256), 16)]
}

// A thumbnailer makes the thumbnails, each once.
type thumbnailer struct {
	tried       map[string]bool
	bytes, work int
}

// addThumbnails adds a thumbnail of each image among the files, for as long as there is room.
func (g *grid) addThumbnails(files []tasks.File) {
	a := &g.thumbnailer
	for _, f := range files {
		key := imageKey(f)
		if key == "" || a.tried[key] {
			continue
		}
		if a.tried[key] = true; f.Dir == "" || a.bytes > thumbnailRoom || a.work > mostWork {
			continue
		}
		url := a.thumbnail(f)
		size := len(scriptJSON(key)) + len(url) + len(`"images":{:""},`)
		if a.bytes += len(url); url != "" && a.bytes <= thumbnailRoom && size <= g.room {
			g.data.Images[key], g.room = url, g.room-size
		}
	}
}

// thumbnail is a data URL, or "" if the file is gone, changed, broken or too large.
// Even a small image is drawn anew, so that the page holds its pixels and none of its metadata.
// A photo that relies on its metadata to stand upright therefore lies on its side.
func (a *thumbnailer) thumbnail(f tasks.File) string {
	data, err := f.Read()
	if a.work += int(f.Size); err != nil {
		return ""
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width < 1 || size.Height < 1 || size.Height > mostPixels/size.Width {
		return ""
	}
	a.work += size.Width * size.Height
	whole, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return ""
	}
	// The quick scaler skips pixels, so it goes only part of the way.
	small := shrink(shrink(whole, 3*thumbnailSide, draw.ApproxBiLinear), thumbnailSide, draw.BiLinear)
	var photo, drawing bytes.Buffer
	if jpeg.Encode(&photo, small, nil) != nil || png.Encode(&drawing, small) != nil {
		return ""
	}
	if photo.Len() < drawing.Len() {
		return "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(photo.Bytes())
	}
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(drawing.Bytes())
}

// shrink draws an image on white, with no side longer than side.
func shrink(from image.Image, side int, scaler draw.Scaler) image.Image {
	size := from.Bounds().Size()
	if longest := max(size.X, size.Y); longest > side {
		size = size.Mul(side).Div(longest)
	}
	to := image.NewRGBA(image.Rect(0, 0, max(1, size.X), max(1, size.Y)))
	draw.Draw(to, to.Rect, image.White, image.Point{}, draw.Src)
	scaler.Scale(to, to.Rect, from, from.Bounds(), draw.Over, nil)
	return to
}
