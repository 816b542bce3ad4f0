# Reads a request from standard input: a line of language tags, then a line
# with a PNG file in base64. With the tag "none" it describes the engine instead. The
# reply is JSON in base64, which no console code page can spoil.
$ErrorActionPreference = 'Stop'
$ProgressPreference = 'SilentlyContinue'
Add-Type -AssemblyName System.Runtime.WindowsRuntime
$null = [Windows.Media.Ocr.OcrEngine, Windows.Foundation, ContentType = WindowsRuntime]
$null = [Windows.Graphics.Imaging.BitmapDecoder, Windows.Foundation, ContentType = WindowsRuntime]
$null = [Windows.Graphics.Imaging.SoftwareBitmap, Windows.Foundation, ContentType = WindowsRuntime]
$null = [Windows.Globalization.Language, Windows.Foundation, ContentType = WindowsRuntime]
$null = [Windows.Storage.Streams.RandomAccessStream, Windows.Storage.Streams, ContentType = WindowsRuntime]

[Reflection.MethodInfo] $getAwaiter = [WindowsRuntimeSystemExtensions].GetMember('GetAwaiter') |
    Where-Object { $_.GetParameters()[0].ParameterType.Name -eq 'IAsyncOperation`1' } | Select-Object -First 1

function Wait-Operation([object] $Operation, [type] $Result) {
    $getAwaiter.MakeGenericMethod($Result).Invoke($null, @($Operation)).GetResult()
}

[string[]] $request = [Console]::In.ReadToEnd().Split("`n")
if ($request[0] -eq 'none') {
    $reply = @{
        version   = [Environment]::OSVersion.Version.ToString()
        languages = @([Windows.Media.Ocr.OcrEngine]::AvailableRecognizerLanguages | ForEach-Object { $_.LanguageTag })
        maxSide   = [Windows.Media.Ocr.OcrEngine]::MaxImageDimension
    }
} else {
    $bytes = [IO.MemoryStream]::new([Convert]::FromBase64String($request[1]))
    $stream = [IO.WindowsRuntimeStreamExtensions]::AsRandomAccessStream($bytes)
    $decoder = Wait-Operation ([Windows.Graphics.Imaging.BitmapDecoder]::CreateAsync($stream)) ([Windows.Graphics.Imaging.BitmapDecoder])
    $bitmap = Wait-Operation ($decoder.GetSoftwareBitmapAsync()) ([Windows.Graphics.Imaging.SoftwareBitmap])
    $readings = foreach ($tag in $request[0].Split(' ')) {
        $engine = [Windows.Media.Ocr.OcrEngine]::TryCreateFromLanguage([Windows.Globalization.Language]::new($tag))
        $result = Wait-Operation ($engine.RecognizeAsync($bitmap)) ([Windows.Media.Ocr.OcrResult])
        $lines = foreach ($line in $result.Lines) {
            $words = foreach ($word in $line.Words) {
                $box = $word.BoundingRect
                @{ text = $word.Text; x = $box.X; y = $box.Y; w = $box.Width; h = $box.Height }
            }
            @{ words = @($words) }
        }
        @{ lines = @($lines | Where-Object { $_ }) }
    }
    $reply = @{ width = $bitmap.PixelWidth; height = $bitmap.PixelHeight; readings = @($readings) }
}
[string] $json = ConvertTo-Json -InputObject $reply -Depth 8 -Compress
[Console]::Out.Write([Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes($json)))
