@echo off
rem Double-click this on Windows to open Chalkfit for a class.
rem Without "call", the other file takes over and does not return.
if exist "%~dp0Start Chalkfit.bat" "%~dp0Start Chalkfit.bat" --class %*
echo This file must stay in Chalkfit's folder. If that is a ZIP file, choose "Extract All" first.
pause
exit /b 1
