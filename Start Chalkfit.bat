@echo off
rem Double-click this on Windows to open Chalkfit. Arguments go to scripts\start.py.
setlocal
title Chalkfit
pushd "%~dp0"
if not exist scripts\start.py goto no_folder

set PYTHON=
for %%P in (py python python3) do if not defined PYTHON call :try %%P
if not defined PYTHON goto no_python

call %PYTHON% scripts\start.py %*
if not %errorlevel% == 0 goto failed
popd
exit /b 0

:try
rem The name is run, since it may be only a shortcut to the Microsoft Store.
call %1 -c "import sys" <nul >nul 2>&1
if %errorlevel% == 0 set PYTHON=%1
exit /b

:no_folder
echo This file must stay in Chalkfit's folder. If that is a ZIP file, choose "Extract All" first.
goto failed

:no_python
echo Chalkfit needs Python. Get Python 3.13 from python.org, with the "Windows installer (64-bit)".
echo Then double-click this file again.

:failed
popd
pause
exit /b 1
