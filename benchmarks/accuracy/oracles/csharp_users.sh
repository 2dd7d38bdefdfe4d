#!/bin/sh
# Build CSharpUsers.cs against the Roslyn that ships in the .NET 8 SDK, and run it on ROOT.
set -eu
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
cp "$(dirname "$0")/CSharpUsers.cs" "$build"
cat > "$build/oracle.csproj" <<'PROJECT'
<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net8.0</TargetFramework>
    <UseAppHost>false</UseAppHost>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildToolsPath)/Roslyn/bincore/Microsoft.CodeAnalysis.dll" />
    <Reference Include="$(MSBuildToolsPath)/Roslyn/bincore/Microsoft.CodeAnalysis.CSharp.dll" />
  </ItemGroup>
</Project>
PROJECT
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
dotnet build "$build" --source "$build" --disable-build-servers -v quiet -o "$build/out" >&2
dotnet "$build/out/oracle.dll" "$1"
