@echo off
rem Runs the distribution that contains this script. docs/commands.md lists the environment variables.
setlocal
for %%I in ("%~dp0..") do set "LOTUS_HOME=%%~fI"
if not defined LOTUS_CACHE set "LOTUS_CACHE=%LOCALAPPDATA%\lotuspick"
set "DJL_OFFLINE=true"
set "OPT_OUT_TRACKING=true"
set "ORT_DISABLE_TELEMETRY=1"
rem DJL would prefer these to LOTUS_LIBTORCH.
for %%V in (LIBRARY_PATH LIBRARY_EXCLUSION VERSION FLAVOR) do set "PYTORCH_%%V="
set "LOTUS_JAVA=java"
if defined JAVA_HOME set "LOTUS_JAVA=%JAVA_HOME%\bin\java"

"%LOTUS_JAVA%" --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow ^
  --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.net=ALL-UNNAMED ^
  -XX:MaxRAMPercentage=50 -XX:-UsePerfData "-Dlotus.home=%LOTUS_HOME%" %LOTUS_JAVA_OPTIONS% ^
  -cp "%LOTUS_HOME%\lib\*" org.lotuspick.launch.Main %*
exit /b %ERRORLEVEL%
