@echo off
rem Double-click this on Windows to open Chalkfit. Arguments go to scripts\start.py.
setlocal
title Chalkfit
pushd "%~dp0"
if not exist scripts\start.py goto alone

rem Each name is tried, since "python" may be only a shortcut to the Microsoft Store.
for %%P in (py python python3) do (
    set PYTHON=%%P
    call %%P -c "import sys" <nul >nul 2>&1
    if not errorlevel 1 if errorlevel 0 goto start
)
echo Chalkfit needs Python. Get Python 3.13 from python.org, with the "Windows installer (64-bit)".
echo Then double-click this file again.
goto failed

:alone
echo This file must stay in Chalkfit's folder. If that is a ZIP file, choose "Extract All" first.
goto failed

:start
call %PYTHON% scripts\start.py %*
if not %errorlevel% == 0 goto failed
popd
exit /b 0

:failed
popd
pause
exit /b 1
